name: quadratic
about: "synthetic: 10(xᵀθ)²"
kind: synthetic
arms: 30
features: 20
noise: 0.1
