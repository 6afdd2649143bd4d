name: kr-vs-kp
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: kr-vs-kp
id: 3
shape: [3196, 36]
