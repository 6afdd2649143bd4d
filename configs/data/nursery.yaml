name: nursery
about: from OpenML, 5 arms
_target_: bandit_bench.worlds.labelled.Known
file: nursery
id: 26
shape: [12960, 8]
