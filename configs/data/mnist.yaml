name: mnist
about: MNIST, 10 arms
legend: {title: MNIST, rank: 40}
_target_: bandit_bench.worlds.labelled.Known
file: mnist
id: 554
shape: [70000, 784]
first_rows: 60000 # the paper's part
