name: uniform
epsilon: 1.0 # always an arm at random
