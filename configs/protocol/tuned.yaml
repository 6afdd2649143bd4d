name: tuned
about: one setting of ours for every data set, chosen on seeds from 1000 up
encoding: {tables: bins, images: components} # for every algorithm alike
network:
  L: 2
  m: 100
  k: 100
  layout: heads
  init: he
  dtype: float32
  H: auto
  start: 0
  steps: auto
  replay: shuffle
  batch: 128
  restart: 0.04
  rescale: true
  optimiser: adamw
  eta: 3.0e-3
  tolerance: 0.0
  weight_decay: auto
  average: 0.97
  relevance: true
