name: neuralcb
offline:
  about: pessimism on the gradient in all the weights
  target: bandit_bench.policies.offline.neuralcb.NeuraLCB
  model: network
  both: {beta: auto, covariance: diagonal}
  tuned: {lam: 1.0}
  paper:
    target: bandit_bench.policies.offline.neuralcb.SlidesNeuraLCB
    without: [H, start, steps, replay, batch, restart, rescale, optimiser, tolerance, weight_decay, average, relevance]
    lam: 1.0e-5
    eta: 0.01 # ι
    S: 1.0
