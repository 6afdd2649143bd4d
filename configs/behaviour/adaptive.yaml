name: adaptive
about: the best arm, but with chance epsilon the arm of a LinUCB that learns from the log
legend: {rank: 20}
epsilon: 0.1
lam: 0.1
alpha: 0.1
