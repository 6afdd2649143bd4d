name: cosine
about: "synthetic: cos(3xᵀθ)"
_target_: bandit_bench.worlds.synthetic.Cosine
