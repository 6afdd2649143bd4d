name: pendigits
about: from OpenML, 10 arms
_target_: bandit_bench.worlds.labelled.Known
file: pendigits
id: 32
shape: [10992, 16]
