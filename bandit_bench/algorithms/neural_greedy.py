"""The network's best arm: online with optional ε, and offline as NeuraLCB without pessimism."""

from bandit_bench.algorithms.neuralcb import SlidesNetwork
from bandit_bench.parts import LCB, EpsilonGreedy, Pessimist, Policy, Predictions


class NeuralGreedy(Policy):
    model = Predictions()
    rule = EpsilonGreedy()


class OfflineGreedy(Pessimist):
    model = Predictions()
    rule = LCB(linear=True).fixed(beta=0.0)


class SlidesGreedy(OfflineGreedy):
    model = Predictions(features=SlidesNetwork().fixed(trunk=None))
    rule = LCB().fixed(beta=0.0, linear=False)
    mixture = True
