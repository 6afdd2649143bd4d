"""Thompson sampling on Bayesian logistic regression (Chapelle and Li 2011).

Each round updates Laplace's approximation N(θ, A⁻¹) once. Arms are ranked by their sampled logits.
"""

from typing import Any

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts import Policy, Ridge, Thompson


class Logistic(Ridge):
    """Rewards outside [0, 1] are mapped into it, by the range that has been seen so far."""

    _saved = "_low _high"

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng, **options)
        self.regression.kind, self._low, self._high = engine.rounds.LOGISTIC, 0.0, 1.0

    def update(self, context: Array, arm: int, reward: float) -> None:
        if not self._low <= reward <= self._high:
            self._low, self._high = min(self._low, reward), max(self._high, reward)
        super().update(context, arm, (reward - self._low) / (self._high - self._low))

    def fit(self, records: Records) -> None:
        for record in self.in_turn(records):
            self.update(*record)


class LogisticTS(Policy):
    model = Logistic(lam=0.3)
    rule = Thompson(alpha=0.1)
