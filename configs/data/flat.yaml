name: flat
about: "synthetic: rare clicks, and contexts that say nothing"
_target_: bandit_bench.worlds.noisy.Flat
