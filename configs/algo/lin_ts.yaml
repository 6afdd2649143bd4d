name: lin_ts
online:
  about: Thompson sampling on a linear model
  target: bandit_bench.policies.linear.LinTS
  plain: bandit_bench.policies.plain.linear.LinTS
  model: linear
  both: {lam: 1.0}
  paper: {alpha: 0.02, intercept: false, warmup: 3}
  tuned: {alpha: 0.1, intercept: true, warmup: auto}
