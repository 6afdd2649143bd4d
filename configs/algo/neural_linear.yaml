name: neural_linear
legend: {title: Neural-Linear, colour: "#009E73", rank: 90}
online:
  about: Thompson sampling on the last layer of a network
  target: bandit_bench.algorithms.neural_linear.NeuralLinear
  plain: bandit_bench.algorithms.plain.last_layer.NeuralLinear
  paper: {lam: 1.0, alpha: 1.0, warmup: 3, linear: false}
