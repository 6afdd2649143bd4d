name: adaptive
epsilon: 0.1 # the best arm, but with this chance the arm of a LinUCB that learns from the log
lam: 0.1
alpha: 0.1
