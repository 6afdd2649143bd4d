name: linear
about: "synthetic: linear rewards with normal noise"
_target_: bandit_bench.worlds.noisy.Linear
