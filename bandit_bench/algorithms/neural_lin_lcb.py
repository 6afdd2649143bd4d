"""Neural-LinUCB's model, with the bonus turned into a penalty."""

from bandit_bench.parts import Network, Pessimist, Ridge


class NeuralLinLCB(Pessimist):
    model = Ridge(features=Network(), lam=1.0)
