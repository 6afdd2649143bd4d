name: linucb
online:
  about: UCB on a linear model
  target: bandit_bench.policies.linear.LinUCB
  plain: bandit_bench.policies.plain.linear.LinUCB
  model: linear
  both: {lam: 1.0}
  paper: {alpha: 0.02, intercept: false, warmup: 3}
  tuned: {alpha: 0.1, intercept: true, warmup: auto}
