name: letter
about: from OpenML, 26 arms
_target_: bandit_bench.worlds.labelled.Known
file: letter
id: 6
shape: [20000, 16]
