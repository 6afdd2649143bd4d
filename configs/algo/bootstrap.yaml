name: bootstrap
legend: {title: Bootstrap, colour: "#661100", rank: 82}
online:
  about: an ensemble of networks with randomised priors
  target: bandit_bench.algorithms.bootstrap.Bootstrap
