name: ee_net
legend: {title: EE-Net, colour: "#EE3377", rank: 84}
online:
  about: a second network learns where the first falls short
  target: bandit_bench.algorithms.ee_net.EENet
