name: lin_ts
legend: {title: LinTS, colour: "#56B4E9", rank: 30}
online:
  about: Thompson sampling on a linear model
  target: bandit_bench.algorithms.lin_ts.LinTS
  plain: bandit_bench.algorithms.plain.linear.LinTS
  paper: {alpha: 0.02, intercept: false, rescale: false, warmup: 3}
