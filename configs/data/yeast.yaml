name: yeast
about: from OpenML, 10 arms
_target_: bandit_bench.worlds.labelled.Known
file: yeast
id: 181
shape: [1484, 8]
