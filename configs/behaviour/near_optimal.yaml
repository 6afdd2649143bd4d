name: near_optimal
epsilon: 0.1 # the best arm, but with this chance an arm at random
