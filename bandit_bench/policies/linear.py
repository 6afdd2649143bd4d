"""LinUCB (Li et al. 2010) and linear Thompson sampling (Agrawal and Goyal 2013).

Each arm has a ridge model of the shared context. Where each arm has a context of its own, one
model serves them all (Chu et al. 2011).
"""

import numpy as np

from bandit_bench.models import rules
from bandit_bench.models.linear import LinearModel
from bandit_bench.models.spec import Warmup
from bandit_bench.policies.base import BlockPolicy
from bandit_bench.problem import Array, Problem


class LinUCB(BlockPolicy):
    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float,
        alpha: float,
        intercept: bool,
        warmup: Warmup,
    ) -> None:
        super().__init__(problem, rng, warmup)
        self.alpha = alpha
        self.model = LinearModel(problem, lam, intercept)
        self.ridge = self.model.ridge
        self.block = self.ridge.block

    def prepare(self, contexts: Array) -> None:
        self.ridge.prepare(self.model.features(contexts))

    def choose(self, row: int) -> int:
        mean, variance = self.ridge.predict(row)
        return rules.ucb(mean, variance, self.alpha, self.rng)

    def learn(self, row: int, context: Array, arm: int, reward: float) -> None:
        self.ridge.update(row, arm, reward)


class LinTS(LinUCB):
    """θ ~ N(A⁻¹b, α²A⁻¹). Only the scores θᵀx matter, so they are what is drawn."""

    def choose(self, row: int) -> int:
        mean, variance = self.ridge.predict(row)
        if self.ridge.shared:
            return rules.joint_thompson(mean, self.ridge.covariance(row), self.alpha, self.rng)
        return rules.thompson(mean, variance, self.alpha, self.rng)
