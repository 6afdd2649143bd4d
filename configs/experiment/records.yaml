about: mistakes in 10,000 rounds on six tables, beside the lowest published figures
settings: protocol=tuned algo=neural_linucb rounds=10000
sweeps:
  - run: data=statlog,magic,covertype,mnist,mushroom,adult
  - run: data=mnist data.encoding=pixels "tag=Neural-LinUCB on raw pixels"
  - run: data=mnist algo.trunk=conv "tag=Neural-LinUCB with a convolutional trunk"
