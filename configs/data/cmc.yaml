name: cmc
about: from OpenML, 3 arms
_target_: bandit_bench.worlds.labelled.Known
file: cmc
id: 23
shape: [1473, 9]
