name: linucb
legend: {title: LinUCB, colour: "#0072B2", rank: 20}
online:
  about: UCB on a linear model
  target: bandit_bench.algorithms.linucb.LinUCB
  plain: bandit_bench.algorithms.plain.linear.LinUCB
  paper: {lam: 1.0, alpha: 0.02, intercept: false, rescale: false, warmup: 3}
