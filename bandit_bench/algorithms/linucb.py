"""LinUCB (Li et al. 2010), with a ridge model for each arm.

Where each arm has a context of its own, one model serves them all (Chu et al. 2011).
"""

from bandit_bench.parts import UCB, Policy, Ridge


class LinUCB(Policy):
    model = Ridge(lam=10.0)
    rule = UCB(alpha=0.2)
