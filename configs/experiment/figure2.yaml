about: Neural-LinUCB on Statlog at five widths (the last two want device=cuda)
settings: algo=neural_linucb data=statlog
sweeps:
  - run: protocol=paper,tuned algo.m=100,1000
  # At this width, the paper's step of 1e-5 diverges in the first training. A tenth of it does not.
  - run: protocol=paper algo.m=10000 algo.eta=1e-6
    needs: gpu
  - run: protocol=tuned algo.m=10000
  - run: protocol=tuned algo.m=10000 algo.L=3,4 minutes=15
