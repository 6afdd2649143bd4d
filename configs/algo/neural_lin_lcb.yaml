name: neural_lin_lcb
offline:
  about: pessimism on the last layer of a network
  target: bandit_bench.policies.offline.linear.NeuralLinLCB
  model: network
  both: {lam: 1.0, beta: auto, trunk: null}
  paper: {steps: 100} # one step a record, as in the slides
