name: near_optimal
about: the best arm, but with chance epsilon an arm at random
epsilon: 0.1
