about: the preprint's published curves beside ours, and regret against width
settings: protocol=preprint data=statlog,magic,covertype
sweeps:
  - run: algo=linucb
  - run: algo=neural_linucb algo.steps=0 algo.m=2000,1000,500,200,100 algo.k=${algo.m}
  - run: algo=neural_linucb algo.m=100,200 algo.k=${algo.m}
  - run: algo=neural_linucb,neural_linear,neural_ucb seeds=3
    needs: gpu
