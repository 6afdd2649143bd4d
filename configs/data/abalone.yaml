name: abalone
about: from OpenML, 28 arms
_target_: bandit_bench.worlds.labelled.Known
file: abalone
id: 183
shape: [4177, 8]
