name: credit-g
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: credit-g
id: 31
shape: [1000, 20]
