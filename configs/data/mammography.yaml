name: mammography
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: mammography
id: 310
shape: [11183, 6]
