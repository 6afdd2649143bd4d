name: phoneme
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: phoneme
id: 1489
shape: [5404, 5]
