"""SquareCB (Foster and Rakhlin 2020), on a network's predictions."""

from bandit_bench.parts import InverseGap, Policy, Predictions


class SquareCB(Policy):
    model = Predictions()
    rule = InverseGap(gamma=30.0)
