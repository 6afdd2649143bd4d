"""NeuralUCB (Zhou, Li and Gu 2020) and NeuralTS (Zhang, Zhou, Li and Gu 2021).

Both explore in all the weights: an arm's width is √(gᵀZ⁻¹g/m), with g = ∇f.
"""

from time import perf_counter
from typing import Any

import numpy as np

from bandit_bench.models import rules
from bandit_bench.models.gradient_uncertainty import gradient_uncertainty
from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.spec import NetworkSpec, Warmup
from bandit_bench.policies.base import BlockPolicy
from bandit_bench.problem import Array, Problem


class NeuralUCB(BlockPolicy):
    network: LearningNetwork

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float,
        alpha: float,
        covariance: str,
        warmup: Warmup,
        **network: Any,
    ) -> None:
        super().__init__(problem, rng, warmup)
        self.alphas = np.full(problem.arms, alpha, float)
        self.network = LearningNetwork(problem, NetworkSpec(**network), rng)
        self.uncertainty = gradient_uncertainty(self.network, lam, covariance)
        self.block = self.uncertainty.block
        self._gradient_seconds = 0.0

    def prepare(self, contexts: Array) -> None:
        began = perf_counter()
        self._means, factors = self.network.gradients(contexts)
        self._gradient_seconds += perf_counter() - began
        self.uncertainty.prepare(factors)

    def weights(self) -> Array:
        """What multiplies each arm's width."""
        return self.alphas

    def choose(self, row: int) -> int:
        mean, weights = self._means[row], self.weights()
        arm = rules.settled(mean, self.uncertainty.ceiling(row), weights)
        if arm is None:
            arm = rules.weighted(mean, self.uncertainty.variance(row), weights, self.rng)
        return arm

    def learn(self, row: int, context: Array, arm: int, reward: float) -> None:
        self.uncertainty.update(row, arm)
        self.network.record(context, arm, reward)
        self.train_if_due()

    def measures(self) -> dict[str, float]:
        return super().measures() | {"gradient_seconds": self._gradient_seconds}


class NeuralTS(NeuralUCB):
    def weights(self) -> Array:
        weights: Array = self.alphas * self.rng.standard_normal(self.problem.arms)
        return weights
