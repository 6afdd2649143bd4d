name: neural_linear
online:
  about: Thompson sampling on the last layer of a network
  target: bandit_bench.policies.neural_linear.NeuralLinear
  plain: bandit_bench.policies.plain.last_layer.NeuralLinear
  model: network
  both: {a0: 6.0, b0: 6.0, trunk: null}
  paper: {lam: 1.0, alpha: 1.0, warmup: 3}
  tuned: {lam: 0.3, alpha: 0.1, warmup: auto}
