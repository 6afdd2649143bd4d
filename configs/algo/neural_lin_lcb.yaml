name: neural_lin_lcb
legend: {title: Neural-LinLCB, colour: "#E69F00", rank: 130}
offline:
  about: pessimism on the last layer of a network
  target: bandit_bench.algorithms.neural_lin_lcb.NeuralLinLCB
  paper: {steps: 100, linear: false} # one step a record, as in the slides
