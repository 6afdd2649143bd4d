name: uniform
online:
  about: arms at random
  target: bandit_bench.policies.uniform.Uniform
  model: linear
