name: tree_ts
legend: {title: Tree TS, colour: "#117733", rank: 62}
online:
  about: Thompson sampling on boosted trees
  target: bandit_bench.algorithms.tree_ts.TreeTS
