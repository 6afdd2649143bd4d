name: wall-robot-navigation
about: from OpenML, 4 arms
_target_: bandit_bench.worlds.labelled.Known
file: wall-robot-navigation
id: 1497
shape: [5456, 24]
