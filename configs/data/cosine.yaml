name: cosine
about: "synthetic: cos(3xᵀθ)"
kind: synthetic
arms: 30
features: 20
noise: 0.1
