name: logistic
about: "synthetic: rare clicks with logistic chances"
_target_: bandit_bench.worlds.noisy.Logistic
