about: whether the default goes on learning, over 150,000 rounds of Covertype
settings: protocol=tuned data=covertype rounds=150000
sweeps:
  - run: algo=neural_linucb,linucb
