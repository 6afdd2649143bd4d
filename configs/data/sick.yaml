name: sick
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: sick
id: 38
shape: [3772, 29]
