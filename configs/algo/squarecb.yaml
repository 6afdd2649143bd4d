name: squarecb
legend: {title: SquareCB, colour: "#999933", rank: 80}
online:
  about: inverse-gap weighting of the network's predictions
  target: bandit_bench.algorithms.squarecb.SquareCB
  plain: bandit_bench.algorithms.plain.whole_network.SquareCB
  paper: {warmup: 3}
