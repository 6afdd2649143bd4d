"""TEUCB (Nilsson, Johansson, Åkerblom and Chehreghani 2024): optimism on boosted trees."""

import math

from bandit_bench.interface import Array
from bandit_bench.part import NonNegative
from bandit_bench.parts import Estimate, Policy, Rule, Trees


class GrowingUCB(Rule):
    """mean + α·√(ln t)·width, so that an arm which has been left alone is tried again."""

    alpha: NonNegative = 0.25

    def scores(self, estimate: Estimate) -> Array:
        bonus: Array = self.alpha * math.sqrt(math.log(estimate.t + 2)) * estimate.width
        return estimate.mean + bonus


class TreeUCB(Policy):
    model = Trees()
    rule = GrowingUCB()
