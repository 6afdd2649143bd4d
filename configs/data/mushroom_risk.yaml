name: mushroom_risk
about: Mushroom, where eating a poisonous one may cost 35
_target_: bandit_bench.worlds.labelled.MushroomRisk
file: mushroom
id: 24
shape: [8124, 22]
