name: kropt
about: from OpenML, 18 arms
_target_: bandit_bench.worlds.labelled.Known
file: kropt
id: 184
shape: [28056, 6]
