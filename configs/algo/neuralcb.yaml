name: neuralcb
legend: {title: NeuraLCB, colour: "#882255", rank: 140}
offline:
  about: pessimism on the gradient in all the weights
  target: bandit_bench.algorithms.neuralcb.NeuraLCB
  paper:
    target: bandit_bench.algorithms.neuralcb.SlidesNeuraLCB
    eta: 0.01 # ι, in place of the other paper's η
