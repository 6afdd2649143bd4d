name: cloning
offline:
  about: a network that imitates the log's arms
  target: bandit_bench.policies.offline.cloning.Cloning
  model: network
  both: {without: [layout, rescale], trunk: null}
  paper: {steps: 100} # one step a record, as in the slides
