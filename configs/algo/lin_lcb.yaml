name: lin_lcb
offline:
  about: pessimism on a linear model
  target: bandit_bench.policies.offline.linear.LinLCB
  model: linear
  both: {lam: 1.0, beta: auto}
  paper: {intercept: false}
  tuned: {intercept: true}
