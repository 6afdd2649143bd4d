name: near_optimal
about: the best arm, but with chance epsilon an arm at random
legend: {rank: 10}
epsilon: 0.1
