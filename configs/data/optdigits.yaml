name: optdigits
about: from OpenML, 10 arms
_target_: bandit_bench.worlds.labelled.Known
file: optdigits
id: 28
shape: [5620, 64]
