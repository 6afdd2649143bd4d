defaults: [paper, _self_]
name: preprint
about: the settings behind the curves of Neural-LinUCB's preprint, with m=2000
extends: paper # an algorithm's `paper` section applies, and then its `preprint` one
network: {m: 2000, k: 2000, layout: onehot, loss: mean}
