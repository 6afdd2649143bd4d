"""Neural-LinUCB: Algorithm 1 of "Neural Contextual Bandits with Deep Representation and Shallow
Exploration" (Xu, Wen, Zhao and Gu). The line numbers below are that algorithm's.

    φ(x; w)     network.features      A, b, θ   ridge           λ   lam
    Algorithm 2 network.train         αₜ        alpha_at(t)     H   network.spec.H
"""

import math
from typing import Any, Literal

import numpy as np

from bandit_bench.models import rules
from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.spec import NetworkSpec, Warmup
from bandit_bench.policies.base import BlockPolicy
from bandit_bench.problem import Array, Problem


class NeuralLinUCB(BlockPolicy):
    network: LearningNetwork

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float,
        alpha: float | Literal["theorem"],
        warmup: Warmup,
        readout: str = "learned",
        rebuild: bool = True,
        nu: float = 1.0,
        delta: float = 0.1,
        M: float = 1.0,
        **network: Any,
    ) -> None:
        super().__init__(problem, rng, warmup)
        self.lam, self.alpha, self.rebuild = lam, alpha, rebuild
        self.nu, self.delta, self.M = nu, delta, M
        # line 2
        self.network = LearningNetwork(problem, NetworkSpec(**network), rng, readout == "learned")
        d = self.network.dimension
        self.ridge = self.network.ridge(lam, self.shares_theta())
        self.block = self.ridge.block
        self._theta_0 = rng.normal(0, d**-0.5, d)

    def shares_theta(self) -> bool:
        """With heads, φ(x, a) = eₐ ⊗ h(x): A is block-diagonal, which is a ridge for each arm."""
        return not self.network.heads

    def alpha_at(self, t: int) -> float:
        if self.alpha != "theorem":
            return self.alpha
        # Theorem 4.4
        d, epoch = self.ridge.theta.size, self.network.spec.epoch_length(t)
        volume = d * math.log1p(t * math.log(epoch * self.problem.arms) / self.lam)
        radius = self.nu * math.sqrt(2 * (volume - math.log(self.delta)))
        return radius + math.sqrt(self.lam) * self.M

    def prepare(self, contexts: Array) -> None:
        self._features = self.network.features(contexts)  # line 4
        self.ridge.prepare(self._features)

    def choose(self, row: int) -> int:
        mean, variance = self.ridge.predict(row)
        if self.t == 0:  # θ₀ decides once; after that, θ = A⁻¹b
            mean += self._features[row] @ self._theta_0
        return rules.ucb(mean, variance, self.alpha_at(self.t + 1), self.rng)  # line 5

    def learn(self, row: int, context: Array, arm: int, reward: float) -> None:
        network, ridge = self.network, self.ridge
        ridge.update(row, arm, network.target(reward))  # lines 6 and 7
        network.record(context, arm, reward, ridge.theta[0 if ridge.shared else arm])
        if self.train_if_due() and self.rebuild:  # lines 8 to 13
            ridge.rebuild(network.past())
