name: neural_ts
online:
  about: Thompson sampling on the gradient in all the weights
  target: bandit_bench.policies.neural_ucb.NeuralTS
  plain: bandit_bench.policies.plain.whole_network.NeuralTS
  model: network
  both: {covariance: diagonal}
  paper: {lam: 1.0, alpha: 0.02, warmup: 3}
  tuned: {lam: 0.1, alpha: 0.02, warmup: auto}
