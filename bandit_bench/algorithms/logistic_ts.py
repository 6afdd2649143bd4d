"""Thompson sampling on Bayesian logistic regression (Chapelle and Li 2011).

Each round updates Laplace's approximation N(θ, A⁻¹) once. Arms are ranked by their sampled logits.
"""

from typing import Any

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts import Linear, Policy, Ridge, Thompson
from bandit_bench.parts.scale import RewardRange


class Logistic(Ridge):
    """Rewards are mapped into [0, 1], by the range that has been seen so far."""

    features = Linear().fixed(rescale=False)

    _saved = "_range"

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng, **options)
        self.regression.kind, self._range = engine.rounds.LOGISTIC, RewardRange()

    def update(self, context: Array, arm: int, reward: float) -> None:
        seen = self._range
        if not seen.low <= reward <= seen.high:
            seen.add(reward)
        Ridge.update(self, context, arm, (reward - seen.origin) / seen.unit)

    def fit(self, records: Records) -> None:
        for record in self.in_turn(records):
            self.update(*record)


class LogisticTS(Policy):
    model = Logistic(lam=1.0)
    rule = Thompson(alpha=0.1)
