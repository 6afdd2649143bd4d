name: jm1
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: jm1
id: 1053
shape: [10885, 21]
