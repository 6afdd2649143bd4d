name: wheel
about: "synthetic: a rare, large reward beyond the radius data.delta"
_target_: bandit_bench.worlds.noisy.Wheel
