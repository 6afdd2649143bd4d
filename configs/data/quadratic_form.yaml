name: quadratic_form
about: "synthetic: ‖Ax‖²"
_target_: bandit_bench.worlds.synthetic.QuadraticForm
