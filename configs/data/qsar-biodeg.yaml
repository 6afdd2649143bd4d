name: qsar-biodeg
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: qsar-biodeg
id: 1494
shape: [1055, 41]
