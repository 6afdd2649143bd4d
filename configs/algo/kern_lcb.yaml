name: kern_lcb
offline:
  about: pessimism on an RBF kernel model of the first algo.records records
  target: bandit_bench.policies.offline.kernel.KernLCB
  model: linear
  both: {lam: 0.1, beta: auto, bandwidth: 0.5, records: 1000}
