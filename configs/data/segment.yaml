name: segment
about: from OpenML, 7 arms
_target_: bandit_bench.worlds.labelled.Known
file: segment
id: 36
shape: [2310, 19]
