# What `bandit-bench offline` starts from.
defaults:
  - config
  - override algo: neuralcb
  - _self_

save: null
