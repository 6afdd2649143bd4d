name: uniform
about: always an arm at random
epsilon: 1.0
