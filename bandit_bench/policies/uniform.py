"""Arms at random: the regret of not learning."""

import numpy as np

from bandit_bench.problem import Array, Problem


class Uniform:
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self._arms = iter(rng.integers(problem.arms, size=problem.rounds).tolist())

    def select(self, context: Array) -> int:
        return int(next(self._arms))

    def update(self, context: Array, arm: int, reward: float) -> None:
        pass
