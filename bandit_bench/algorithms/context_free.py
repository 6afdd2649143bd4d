"""Thompson sampling that ignores the context: the regret of learning only which arm is best.

While every reward has been 0 or 1, an arm's posterior is Beta(1 + successes, 1 + failures).
Otherwise it is normal, from a prior that is worth one round with the mean and variance of them all.
"""

from collections import deque
from typing import Any

import numpy as np

from bandit_bench.interface import Array, Problem
from bandit_bench.part import Count
from bandit_bench.parts import Estimate, Policy, RewardModel, Thompson
from bandit_bench.parts.estimate import Sampled


class Averages(RewardModel):
    window: Count | None = None

    _saved = "_sums _recent _binary"

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng)
        self._sums, self._binary = np.zeros((3, problem.arms)), True  # of 1, r and r²
        self._recent: deque[tuple[int, float]] = deque()

    def update(self, context: Array, arm: int, reward: float) -> None:
        self._sums[:, arm] += 1, reward, reward**2
        self._binary &= reward in (0, 1)
        if self.window:
            self._recent.append((arm, reward))
            if len(self._recent) > self.window:
                arm, reward = self._recent.popleft()
                self._sums[:, arm] -= 1, reward, reward**2

    def estimate(self, context: Array) -> Estimate:
        counts, totals, squares = self._sums
        if self._binary:
            a, b, mean = 1 + totals, 1 + counts - totals, (1 + totals) / (2 + counts)
            variance = mean * (1 - mean) / (3 + counts)
            return Sampled(mean, variance, lambda rng, size: rng.beta(a, b, (*size, len(a))))
        count, total, square = self._sums.sum(axis=1)
        mean = (totals + total / count) / (counts + 1)
        noise = (squares + square / count) / (counts + 1) - mean**2
        return Estimate(mean, np.maximum(noise, 0) / (counts + 1))


class ContextFree(Policy):
    model = Averages()
    rule = Thompson(alpha=1.0)
