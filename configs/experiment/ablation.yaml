about: from the paper's Neural-LinUCB to ours, one change at a time
settings: data=statlog,magic seeds=5
sweeps:
  - run: protocol=paper "tag=00 the paper's settings"
  # Each of these keeps the changes above it.
  - run: protocol=paper "tag=01 go on from the current weights" algo.restart=0
  - run: protocol=paper "tag=02 rebuild A and b" algo.restart=0 algo.rebuild=true
  - run: >
      protocol=paper "tag=03 train from the first epoch" algo.restart=0 algo.rebuild=true algo.start=0
  - run: >
      protocol=paper "tag=04 learn the output layer" algo.restart=0 algo.rebuild=true algo.start=0
      algo.readout=learned
  - run: >
      protocol=paper "tag=05 sample the whole history" algo.restart=0 algo.rebuild=true algo.start=0
      algo.readout=learned algo.replay=sample
  # From here it is shorter to say what is still the paper's.
  - run: >
      protocol=tuned "tag=06 AdamW, shuffled passes, averaged weights" algo.linear=false algo.layout=blocks
      algo.init=paper data.encoding=unit algo.H=100 algo.steps=1000 algo.batch=H algo.rescale=false
      algo.alpha=0.02 algo.lam=1 algo.warmup=3 algo.restart=0 algo.relevance=false
  - run: >
      protocol=tuned "tag=07 growing epochs, few steps" algo.linear=false algo.layout=blocks algo.init=paper
      data.encoding=unit algo.rescale=false algo.alpha=0.02 algo.lam=1 algo.warmup=3 algo.restart=0
      algo.relevance=false
  - run: >
      protocol=tuned "tag=08 a head for each arm" algo.linear=false algo.init=paper data.encoding=unit
      algo.rescale=false algo.alpha=0.02 algo.lam=1 algo.warmup=3 algo.restart=0 algo.relevance=false
  - run: >
      protocol=tuned "tag=09 biases and He's scale" algo.linear=false data.encoding=unit algo.rescale=false
      algo.alpha=0.02 algo.lam=1 algo.warmup=3 algo.restart=0 algo.relevance=false
  - run: >
      protocol=tuned "tag=10 standardised columns" algo.linear=false data.encoding=standard algo.rescale=false
      algo.alpha=0.02 algo.lam=1 algo.warmup=3 algo.restart=0 algo.relevance=false
  - run: >
      protocol=tuned "tag=11 bins and whitening" algo.linear=false algo.rescale=false algo.alpha=0.02
      algo.lam=1 algo.warmup=3 algo.restart=0 algo.relevance=false
  - run: >
      protocol=tuned "tag=12 our alpha and lambda, one forced pull" algo.linear=false algo.rescale=false
      algo.restart=0 algo.relevance=false
  - run: protocol=tuned "tag=13 centred rewards" algo.linear=false algo.restart=0 algo.relevance=false
  - run: protocol=tuned "tag=14 shrink towards the start" algo.linear=false algo.relevance=false
  - run: protocol=tuned "tag=15 inputs move by their relevance" algo.linear=false
  - run: protocol=tuned "tag=16 blend with a linear model"

  - run: protocol=paper,tuned "tag=network never trained" algo.steps=0 algo.linear=false
  - run: protocol=paper "tag=no forced pulls" algo.warmup=0
  - run: protocol=paper algo=linucb
  - run: protocol=tuned algo=linucb
  - run: protocol=paper algo=neural_ucb algo.start=0,2000
