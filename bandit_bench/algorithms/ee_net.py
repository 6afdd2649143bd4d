"""EE-Net (Ban, Yan, Banerjee and He 2022).

f₁ learns the reward. f₂ reads f₁'s gradient, and learns by how much f₁ then fell short of the
reward. An arm's score is f₁ + α·f₂, which at α = 1 is the paper's linear decision maker.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bandit_bench.interface import Array, Problem
from bandit_bench.part import NonNegative
from bandit_bench.parts import Cached, Estimate, Network, Policy

_POOLED = 32  # numbers for each of the gradient's two parts


class TwoNetworks(Cached):
    features: Network = Network().fixed(trunk=None)  # f₁, and f₂'s settings
    alpha: NonNegative = 0.2

    _saved = "_explorer _pools"

    def seconds(self, problem: Problem, asked: int) -> float:
        return self.features.seconds(self._gradients(problem), asked)

    def measures(self) -> dict[str, float]:
        own = self._explorer.measures()
        return {name: value + own[name] for name, value in self.features.measures().items()}

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng)
        self._explorer = self.features.replace(rescale=False)
        self._explorer.begin(self._gradients(problem), rng)
        first, last = self.features.widths[0], self.features.width + self.features.bias
        self._pools = [rng.standard_normal((size, _POOLED), np.float32) for size in (first, last)]
        self.block = min(self.block, max(1, 2**12 // problem.arms))

    def work(self, contexts: Array) -> Sequence[Array]:
        """∇f₁ in the first layer's biases and in the output's weights, each at a fixed length."""
        means, factors = self.features.gradients(contexts)
        pooled = factors[0].deltas @ self._pools[0], factors[-1].inputs @ self._pools[1]
        parts = [
            4 * each / (np.linalg.norm(each, axis=-1, keepdims=True) + 1e-30) for each in pooled
        ]
        gradients = np.concatenate(np.broadcast_arrays(*parts), axis=-1)
        return means + self.alpha * self._explorer.predict(gradients), means, gradients

    def estimate(self, context: Array) -> Estimate:
        scores = self.worked(context)[0].copy()
        return Estimate(scores, np.zeros(len(scores)))

    def update(self, context: Array, arm: int, reward: float) -> None:
        (_, means, gradients), first = self.worked(context, arm), self.features
        shortfall = (reward - first.centre) / first.unit - means[arm]
        # Bounded, because the first rewards come before their units are known.
        self._explorer.update(gradients, arm, min(max(shortfall, -2), 2))
        if first.update(context, arm, reward):
            self.forget()

    @staticmethod
    def _gradients(problem: Problem) -> Problem:
        return Problem(problem.arms, 2 * _POOLED, problem.rounds, per_arm=True)


class EENet(Policy):
    model = TwoNetworks()
