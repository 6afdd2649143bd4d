"""Neural-LinUCB's model, with the bonus turned into a penalty."""

from bandit_bench.parts import LCB, Network, Pessimist, Ridge


class NeuralLinLCB(Pessimist):
    model = Ridge(features=Network(), lam=1.0)
    rule = LCB(linear=True)
