"""Neural-Linear (Riquelme, Tucker and Snoek 2018): Thompson sampling on the last layer.

Each arm has a normal-inverse-gamma posterior: σ² ~ IG(a₀ + n/2, b₀ + (Σr² − θᵀb)/2), and then
θ ~ N(A⁻¹b, σ²A⁻¹). α scales the spread, and is 1 for the posterior itself.
"""

from typing import Any

import numpy as np

from bandit_bench.models import rules
from bandit_bench.policies.neural_linucb import NeuralLinUCB
from bandit_bench.problem import Problem


class NeuralLinear(NeuralLinUCB):
    def __init__(
        self, problem: Problem, rng: np.random.Generator, *, a0: float, b0: float, **params: Any
    ) -> None:
        super().__init__(problem, rng, **params)
        self.a0, self.b0 = a0, b0

    def shares_theta(self) -> bool:
        return self.problem.per_arm

    def choose(self, row: int) -> int:
        ridge, alpha = self.ridge, self.alpha_at(self.t + 1)
        mean, variance = ridge.predict(row)
        gammas = self.rng.standard_gamma(self.a0 + ridge.counts / 2)
        noise = (self.b0 + ridge.residuals / 2) / gammas  # σ²
        if ridge.shared:
            return rules.joint_thompson(mean, noise * ridge.covariance(row), alpha, self.rng)
        return rules.thompson(mean, noise * variance, alpha, self.rng)
