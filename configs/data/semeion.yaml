name: semeion
about: from OpenML, 10 arms
_target_: bandit_bench.worlds.labelled.Known
file: semeion
id: 1501
shape: [1593, 256]
