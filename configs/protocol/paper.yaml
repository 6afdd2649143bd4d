name: paper
about: the papers' own settings, as near the letter as can learn
encoding: {tables: unit, images: unit}
network:
  L: 2
  m: 100
  k: 100
  layout: blocks
  init: paper
  dtype: float32
  H: 100
  start: 0
  steps: 1000
  replay: sample
  batch: H
  restart: 0.0
  rescale: false
  optimiser: descent
  eta: 1.0e-5
  tolerance: 1.0e-6
  weight_decay: 0.0
  average: 0.0
  relevance: false
network_by_data:
  mnist: {L: 3}
