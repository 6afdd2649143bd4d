"""LinLCB: Jin, Yang and Wang's (2021) pessimism, for one step."""

from bandit_bench.parts import Pessimist, Ridge


class LinLCB(Pessimist):
    model = Ridge(lam=1.0)
