name: neural_ucb
online:
  about: UCB on the gradient in all the weights
  target: bandit_bench.policies.neural_ucb.NeuralUCB
  plain: bandit_bench.policies.plain.whole_network.NeuralUCB
  model: network
  both: {covariance: diagonal}
  paper: {lam: 1.0, alpha: 0.02, warmup: 3}
  tuned: {lam: 0.1, alpha: 0.06, warmup: auto}
