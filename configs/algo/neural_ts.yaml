name: neural_ts
legend: {title: NeuralTS, colour: "#CC79A7", rank: 110}
online:
  about: Thompson sampling on the gradient in all the weights
  target: bandit_bench.algorithms.neural_ts.NeuralTS
  plain: bandit_bench.algorithms.plain.whole_network.NeuralTS
  paper: {lam: 1.0, alpha: 0.02, warmup: 3}
