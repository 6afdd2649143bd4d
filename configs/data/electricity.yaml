name: electricity
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: electricity
id: 151
shape: [45312, 8]
