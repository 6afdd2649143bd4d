name: uniform
legend: {title: Uniform, colour: "#BBBBBB", rank: 10}
online:
  about: arms at random
  target: bandit_bench.algorithms.uniform.Uniform
