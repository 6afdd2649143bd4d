about: every online algorithm under noise, rare rewards, delay and drift
settings: protocol=tuned rounds=10000
sweeps:
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=pendigits data.pay=[0.3,0.7]
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=satimage data.pay=[0.02,0.1] data.order=resample
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=wheel data.delta=0.7,0.95
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=mushroom_risk,flat,linear,logistic
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=pendigits feedback.delay=500
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=pendigits feedback.every=1000
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=pendigits data.switch=2500
  - run: >
      algo=uniform,linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=electricity data.order=file
  # The last two again, with a window.
  - run: >
      algo=linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=pendigits data.switch=2500 algo.window=1000
  - run: >
      algo=linucb,lin_ts,neural_greedy,squarecb,neural_linear,neural_ucb,neural_ts,neural_linucb
      data=electricity data.order=file algo.window=1000
