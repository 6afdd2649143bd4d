name: squarecb
online:
  about: inverse-gap weighting of the network's predictions
  target: bandit_bench.policies.neural_greedy.SquareCB
  plain: bandit_bench.policies.plain.whole_network.SquareCB
  model: network
  both: {gamma: 100.0, trunk: null}
  paper: {warmup: 3}
  tuned: {warmup: auto}
