name: quadratic
about: "synthetic: 10(xᵀθ)²"
_target_: bandit_bench.worlds.synthetic.Quadratic
