name: spambase
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: spambase
id: 44
shape: [4601, 57]
