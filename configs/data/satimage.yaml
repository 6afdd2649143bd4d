name: satimage
about: from OpenML, 6 arms
_target_: bandit_bench.worlds.labelled.Known
file: satimage
id: 182
shape: [6430, 36]
