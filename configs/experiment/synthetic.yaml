about: the three nonlinear tasks in which each arm has its own context
settings: protocol=tuned rounds=10000 algo=neural_linucb,neural_greedy,linucb
sweeps:
  - run: data=quadratic,quadratic_form,cosine
