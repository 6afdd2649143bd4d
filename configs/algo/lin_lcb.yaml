name: lin_lcb
legend: {title: LinLCB, colour: "#0072B2", rank: 40}
offline:
  about: pessimism on a linear model
  target: bandit_bench.algorithms.lin_lcb.LinLCB
  paper: {intercept: false, rescale: false}
