name: mushroom
about: Mushroom, 2 arms
legend: {title: Mushroom, rank: 50}
_target_: bandit_bench.worlds.labelled.Known
file: mushroom
id: 24
shape: [8124, 22]
