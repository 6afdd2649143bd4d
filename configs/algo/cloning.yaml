name: cloning
legend: {title: Cloning, colour: "#009E73", rank: 60}
offline:
  about: a network that imitates the log's arms
  target: bandit_bench.algorithms.cloning.Cloning
  paper: {steps: 100} # one step a record, as in the slides
