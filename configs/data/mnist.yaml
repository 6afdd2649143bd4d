name: mnist
about: MNIST, 10 arms
kind: known
id: 554
shape: [70000, 784]
first_rows: 60000 # the paper's part
