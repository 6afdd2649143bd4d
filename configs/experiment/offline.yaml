about: NeuraLCB and its baselines on seven tasks (add protocol=paper for the slides' algorithm)
mode: offline
settings: protocol=tuned behaviour=near_optimal,adaptive
sweeps:
  - run: >
      protocol=tuned data=quadratic,quadratic_form,cosine rounds=10000
      algo=neuralcb,neural_lin_lcb,lin_lcb,kern_lcb,neural_greedy,cloning
  - run: >
      protocol=tuned data=mushroom,statlog,adult,mnist
      algo=neuralcb,neural_lin_lcb,lin_lcb,kern_lcb,neural_greedy,cloning
  - run: protocol=paper data=quadratic,quadratic_form,cosine rounds=10000 algo=neuralcb,neural_greedy,lin_lcb
  - run: protocol=paper data=mushroom,statlog,adult,mnist algo=neuralcb,neural_greedy,lin_lcb
  # The slides have no automatic β, so their claims are judged with a fixed one too.
  - run: protocol=paper data=quadratic,quadratic_form,cosine rounds=10000 algo=neuralcb tune_seeds=2
    tune: algo.beta=0.1,0.3,1,3,10
  - run: protocol=paper data=mushroom,statlog,adult,mnist algo=neuralcb tune_seeds=2
    tune: algo.beta=0.1,0.3,1,3,10
