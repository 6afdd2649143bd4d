name: quadratic_form
about: "synthetic: ‖Ax‖²"
kind: synthetic
arms: 30
features: 20
noise: 0.1
