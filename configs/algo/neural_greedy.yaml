name: neural_greedy
online:
  about: the network's best arm, or with chance algo.epsilon any arm
  target: bandit_bench.policies.neural_greedy.NeuralGreedy
  plain: bandit_bench.policies.plain.whole_network.NeuralGreedy
  model: network
  both: {epsilon: 0.0, trunk: null}
  paper: {warmup: 3}
  tuned: {warmup: 1}
