name: logistic_ts
legend: {title: Logistic TS, colour: "#332288", rank: 35}
online:
  about: Thompson sampling on logistic regression
  target: bandit_bench.algorithms.logistic_ts.LogisticTS
