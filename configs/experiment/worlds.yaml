about: every online algorithm under noise, rare rewards, delay and drift
settings: protocol=tuned rounds=10000 algo=uniform,context_free,linucb,lin_ts,logistic_ts,vw,tree_ts,tree_ucb,neural_greedy,squarecb,bootstrap,ee_net,lmc_ts,neural_linear,neural_ucb,neural_ts,neural_linucb
sweeps:
  - run: data=pendigits data.pay=[0.3,0.7]
  - run: data=satimage data.pay=[0.02,0.1] data.order=resample
  - run: data=wheel data.delta=0.7,0.95
  - run: data=mushroom_risk,flat,linear,logistic
  - run: data=pendigits feedback.delay=500
  - run: data=pendigits feedback.every=1000
  - run: data=pendigits data.switch=2500
  - run: data=electricity data.order=file
  # The last two again, with a window.
  - run: data=pendigits data.switch=2500 algo=linucb,tree_ts,neural_linucb algo.window=1000
  - run: data=electricity data.order=file algo=linucb,tree_ts,neural_linucb algo.window=1000
