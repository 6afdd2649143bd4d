name: bank-marketing
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: bank-marketing
id: 1461
shape: [45211, 16]
