name: kern_lcb
legend: {title: KernLCB, colour: "#56B4E9", rank: 50}
offline:
  about: pessimism on an RBF kernel model of the first algo.records records
  target: bandit_bench.algorithms.kern_lcb.KernLCB
