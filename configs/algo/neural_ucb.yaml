name: neural_ucb
legend: {title: NeuralUCB, colour: "#E69F00", rank: 100}
online:
  about: UCB on the gradient in all the weights
  target: bandit_bench.algorithms.neural_ucb.NeuralUCB
  plain: bandit_bench.algorithms.plain.whole_network.NeuralUCB
  paper: {lam: 1.0, alpha: 0.02, warmup: 3}
