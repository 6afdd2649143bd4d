name: tree_ucb
legend: {title: Tree UCB, colour: "#44AA99", rank: 64}
online:
  about: UCB on boosted trees
  target: bandit_bench.algorithms.tree_ucb.TreeUCB
