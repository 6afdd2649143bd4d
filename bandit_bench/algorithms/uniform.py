"""Arms at random: the regret of not learning."""

import numpy as np

from bandit_bench.interface import Array
from bandit_bench.parts import Estimate, ForcedPulls, Policy, RewardModel, Rule


class Indifference(RewardModel):
    def estimate(self, context: Array) -> Estimate:
        zeros = np.zeros(self.problem.arms)
        return Estimate(zeros, zeros)

    def update(self, context: Array, arm: int, reward: float) -> None:
        pass


class AnyArm(Rule):
    def choose(self, estimate: Estimate, rng: np.random.Generator) -> int:
        return int(rng.integers(len(estimate.mean)))

    def probabilities(self, estimate: Estimate, rng: np.random.Generator) -> Array:
        return np.full(len(estimate.mean), 1 / len(estimate.mean))


class Uniform(Policy):
    model = Indifference()
    rule = AnyArm()
    first_pulls = ForcedPulls().fixed(warmup=0)
