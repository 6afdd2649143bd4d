"""Thompson sampling that ignores the context: the regret of learning only which arm is best.

While the rewards take two values, an arm's posterior is Beta(1 + successes, 1 + failures).
Otherwise it is normal, from a prior that is worth one round with the mean and variance of them all.
"""

from collections import deque
from typing import Any

import numpy as np

from bandit_bench.interface import Array, Problem
from bandit_bench.part import Count
from bandit_bench.parts import Estimate, Policy, RewardModel, Thompson
from bandit_bench.parts.estimate import Sampled
from bandit_bench.parts.scale import RewardRange


class Averages(RewardModel):
    window: Count | None = None

    _saved = "_sums _recent _range"

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng)
        self._sums, self._range = np.zeros((3, problem.arms)), RewardRange()  # of 1, r and r²
        self._recent: deque[tuple[int, float]] = deque()

    def update(self, context: Array, arm: int, reward: float) -> None:
        self._sums[:, arm] += 1, reward, reward**2
        self._range.add(reward)
        if self.window:
            self._recent.append((arm, reward))
            if len(self._recent) > self.window:
                arm, reward = self._recent.popleft()
                self._sums[:, arm] -= 1, reward, reward**2

    def estimate(self, context: Array) -> Estimate:
        counts, totals, squares = self._sums
        if not self._range.graded:
            low, unit = self._range.origin, self._range.unit
            a = 1 + (totals - low * counts) / unit
            b, chance = 2 + counts - a, a / (2 + counts)
            return Sampled(
                low + unit * chance,
                unit**2 * chance * (1 - chance) / (3 + counts),
                lambda rng, size: low + unit * rng.beta(a, b, (*size, len(a))),
            )
        count, total, square = self._sums.sum(axis=1)
        mean = (totals + total / count) / (counts + 1)
        noise = (squares + square / count) / (counts + 1) - mean**2
        return Estimate(mean, np.maximum(noise, 0) / (counts + 1))


class ContextFree(Policy):
    model = Averages()
    rule = Thompson(alpha=1.0)
