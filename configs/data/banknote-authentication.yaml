name: banknote-authentication
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: banknote-authentication
id: 1462
shape: [1372, 4]
