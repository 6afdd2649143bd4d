about: regret of five algorithms on four data sets (add protocol=tuned for ours)
settings: protocol=paper
sweeps:
  - run: >
      protocol=paper data=statlog,magic,covertype,mnist
      algo=linucb,neural_linear,neural_ucb,neural_ts,neural_linucb
  # The other reading of "updated every H rounds starting from round 2000".
  - run: >
      protocol=paper data=statlog,magic,covertype,mnist algo.start=2000
      algo=neural_linear,neural_ucb,neural_ts

  # Each algorithm tries six settings on each data set.
  - run: protocol=tuned data=statlog,magic,covertype algo=linucb tune_seeds=2
    tune: algo.alpha=0.1,0.2,0.4 data.encoding=standard,bins
  - run: protocol=tuned data=mnist algo=linucb tune_seeds=2
    tune: algo.alpha=0.1,0.2,0.4 data.encoding=pixels,components
  - run: protocol=tuned data=statlog,magic,covertype,mnist algo=neural_linear,neural_linucb tune_seeds=2
    tune: algo.alpha=0.1,0.17,0.3 algo.lam=0.3,1.5
  - run: protocol=tuned data=statlog,magic,covertype,mnist algo=neural_ucb,neural_ts tune_seeds=2
    tune: algo.alpha=0.01,0.04,0.12 algo.lam=0.1,1
