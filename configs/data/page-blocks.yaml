name: page-blocks
about: from OpenML, 5 arms
_target_: bandit_bench.worlds.labelled.Known
file: page-blocks
id: 30
shape: [5473, 10]
