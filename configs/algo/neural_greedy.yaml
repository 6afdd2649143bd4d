name: neural_greedy
legend: {title: Neural greedy, colour: "#666666", rank: 70}
online:
  about: the network's best arm, or with chance algo.epsilon any arm
  target: bandit_bench.algorithms.neural_greedy.NeuralGreedy
  plain: bandit_bench.algorithms.plain.whole_network.NeuralGreedy
  paper: {warmup: 3}
offline:
  about: NeuraLCB's network, with no pessimism
  target: bandit_bench.algorithms.neural_greedy.OfflineGreedy
  paper:
    target: bandit_bench.algorithms.neural_greedy.SlidesGreedy
    eta: 0.01 # ι, in place of the other paper's η
