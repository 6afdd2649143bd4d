name: lmc_ts
legend: {title: LMC-TS, colour: "#6699CC", rank: 86}
online:
  about: Thompson sampling by Langevin steps on a network
  target: bandit_bench.algorithms.lmc_ts.LMCTS
