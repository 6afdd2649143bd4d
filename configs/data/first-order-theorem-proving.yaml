name: first-order-theorem-proving
about: from OpenML, 6 arms
_target_: bandit_bench.worlds.labelled.Known
file: first-order-theorem-proving
id: 1475
shape: [6118, 51]
