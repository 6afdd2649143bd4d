name: neural_linucb
online:
  about: UCB on the last layer of a network
  target: bandit_bench.policies.neural_linucb.NeuralLinUCB
  plain: bandit_bench.policies.plain.last_layer.NeuralLinUCB
  model: network
  both: {nu: 1.0, delta: 0.1, M: 1.0, trunk: null}
  paper:
    {lam: 1.0, alpha: 0.02, warmup: 3, start: 2000, replay: epoch, restart: 1.0, readout: ridge, rebuild: false}
  tuned: {lam: 0.5, alpha: 0.17, warmup: auto, readout: learned, rebuild: true}
