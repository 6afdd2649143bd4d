name: neural_linucb
legend: {title: Neural-LinUCB, colour: "#D55E00", rank: 120}
online:
  about: UCB on the last layer of a network
  target: bandit_bench.algorithms.neural_linucb.NeuralLinUCB
  plain: bandit_bench.algorithms.plain.last_layer.NeuralLinUCB
  paper:
    {lam: 1.0, alpha: 0.02, warmup: 3, start: 2000, replay: epoch, restart: 1.0, readout: ridge, rebuild: false,
     linear: false}
  preprint: {start: 0}
