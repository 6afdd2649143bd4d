name: neural_greedy
online:
  about: the network's best arm, or with chance algo.epsilon any arm
  target: bandit_bench.policies.neural_greedy.NeuralGreedy
  plain: bandit_bench.policies.plain.whole_network.NeuralGreedy
  model: network
  both: {epsilon: 0.0, trunk: null}
  paper: {warmup: 3}
  tuned: {warmup: auto}
offline:
  about: NeuraLCB's network, with no pessimism
  target: bandit_bench.policies.offline.neuralcb.NeuraLCB
  model: network
  tuned: {trunk: null}
  paper:
    target: bandit_bench.policies.offline.neuralcb.SlidesNeuraLCB
    without: [H, start, steps, replay, batch, restart, rescale, optimiser, tolerance, weight_decay, average, relevance]
    lam: 1.0e-5
    eta: 0.01 # ι
