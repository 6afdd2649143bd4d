about: seconds per 100 rounds, by operation, for NeuralUCB and Neural-LinUCB
# One worker, so that nothing else is timed. Training starts at once, so that every epoch is alike.
settings: protocol=paper jobs=1 seeds=3 rounds=301 algo.start=0
sweeps:
  - run: algo=neural_ucb,neural_linucb data=mnist,statlog,magic,covertype lookahead=true,false implementation=fast
  - run: algo=neural_ucb,neural_linucb data=mnist,statlog,magic,covertype lookahead=false implementation=plain
