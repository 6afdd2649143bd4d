about: every online algorithm on 36 tables, ranked; algo=... runs only those
settings: protocol=tuned rounds=10000 seeds=5 algo=uniform,context_free,linucb,lin_ts,logistic_ts,vw,tree_ts,tree_ucb,neural_greedy,squarecb,bootstrap,ee_net,lmc_ts,neural_linear,neural_ucb,neural_ts,neural_linucb
sweeps:
  # The tuning half.
  - run: data=statlog,magic,covertype,mnist,mushroom,adult
  - run: data=abalone,cmc,electricity,jm1,letter,optdigits
  - run: data=page-blocks,pendigits,satimage,segment,spambase,yeast
  # The untouched half. Never tune on these.
  - run: data=bank-marketing,banknote-authentication,credit-g,eeg-eye-state,fbis-wc
  - run: data=first-order-theorem-proving,kr-vs-kp,kropt,mammography,mfeat-factors
  - run: data=mfeat-zernike,nursery,one-hundred-plants-texture,phoneme,qsar-biodeg
  - run: data=semeion,sick,wall-robot-navigation
