name: mfeat-factors
about: from OpenML, 10 arms
_target_: bandit_bench.worlds.labelled.Known
file: mfeat-factors
id: 12
shape: [2000, 216]
