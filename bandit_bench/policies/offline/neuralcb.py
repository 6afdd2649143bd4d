"""NeuraLCB (Nguyen-Tang, Gupta, Nguyen and Venkatesh, ICLR 2022), and its greedy baseline.

An arm's score is f − β·‖∇f‖_{Λ⁻¹}/√m.

    f, ∇f   network      Λ   uncertainty      λ   lam      ι   eta
"""

import math
from time import perf_counter
from typing import Any

import numpy as np

from bandit_bench.models.anchored import AnchoredDescent
from bandit_bench.models.gradient_uncertainty import gradient_uncertainty
from bandit_bench.models.network import LearningNetwork, Network
from bandit_bench.models.spec import Architecture, NetworkSpec
from bandit_bench.models.trainer import diverged
from bandit_bench.policies.offline.base import Pessimist, feed
from bandit_bench.problem import Array, Log, Problem

# The slides assume rewards in [0, 1], and far larger ones make SGD diverge. Where the first
# records' root mean square is above this, the rewards are scaled down to it.
_LARGEST_REWARDS = 5.0


class _OnGradients(Pessimist):
    """Without a `covariance` there is no Λ, and the policy is greedy."""

    def attach(self, model: Network, lam: float, covariance: str | None) -> None:
        self.model = model
        self.uncertainty = gradient_uncertainty(model, lam, covariance) if covariance else None
        if self.uncertainty:
            self.block = self.uncertainty.block

    def predict(self, contexts: Array) -> Array:
        return self.model.predict(contexts)

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        assert self.uncertainty
        means, factors = self.model.gradients(contexts)
        return means, self.uncertainty.assess(factors)


class SlidesNeuraLCB(_OnGradients):
    """The slides to the letter: one SGD step a record, and the mixture of all the policies."""

    mixture = True

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float,
        eta: float,
        beta: Any = 0.0,
        covariance: str | None = None,
        S: float = 1.0,
        **architecture: Any,
    ) -> None:
        super().__init__(problem, rng, 0.0 if beta == "theorem" else beta)
        self.lam, self.eta, self.S, self._theorem = lam, eta, S, beta == "theorem"
        self.attach(Network(problem, Architecture(**architecture), rng), lam, covariance)
        self._descent = AnchoredDescent(self.model.mlp)
        self._train_seconds, self._unit, self._paid = 0.0, 1.0, False

    def scale(self) -> tuple[float, float]:
        return 0.0, self._unit

    @np.errstate(all="ignore")
    def fit(self, records: Log) -> None:
        model, m, began = self.model, self.model.spec.m, perf_counter()
        if not self._paid:  # until a record pays, the unit is unknown and makes no difference
            size = float(np.sqrt(np.mean(records.rewards**2)))
            self._unit, self._paid = max(1.0, size / _LARGEST_REWARDS), size > 0
        rewards = records.rewards / self._unit
        limit = 1e4 * (1 + np.abs(rewards).max())
        for row, (arm, reward) in enumerate(zip(records.arms.tolist(), rewards, strict=True)):
            t = self.seen + row + 1
            self._descent.catch_up(arm)
            f = model.differentiate(records.contexts[row], arm)
            if not abs(f) < limit:
                raise diverged(self.eta, t)
            if self.uncertainty:  # Λ += ggᵀ/m
                gradient = model.backend.get(model.mlp.gradient)
                self.uncertainty.add(gradient, model.mlp.shape.spans_of(arm))
            self._descent.step(arm, self.eta / math.sqrt(t), f - reward, m * self.lam)
        for arm in range(model.blocks):
            self._descent.catch_up(arm)
        self._train_seconds += perf_counter() - began
        if self._theorem:  # βₜ, with C₃ = 1; the slides' L counts the output layer
            radius = (math.sqrt(2) * self.S + math.sqrt(t / self.lam)) / math.sqrt(m)
            self.beta[0] = radius * math.sqrt(self.lam + t * (model.spec.L + 1))

    def measures(self) -> dict[str, float]:
        return super().measures() | {"train_seconds": self._train_seconds, "train_steps": self.seen}


class NeuraLCB(_OnGradients):
    """Trained as the tuned online networks are. The output is the last policy.

    A diagonal Λ sees how large a gradient is, and hardly whether the log has one like it. So the
    choice of β also weighs a second width: from Λ's block for the output layer, in full.
    """

    network: LearningNetwork

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float = 1.0,
        beta: Any = 0.0,
        covariance: str | None = None,
        **network: Any,
    ) -> None:
        super().__init__(problem, rng, beta)
        self.network = LearningNetwork(problem, NetworkSpec(**network), rng)
        self.attach(self.network, lam, covariance)
        self._output_block = (
            self.network.ridge(lam, not self.network.heads) if beta == "auto" else None
        )

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        means, variances = super().assess(contexts)
        if self._output_block:
            narrow = self._output_block.assess(self.network.features(contexts))[1]
            variances = np.stack([variances, narrow], axis=-1)
        return means, variances

    def measures(self) -> dict[str, float]:
        return super().measures() | {"output_layer_width": bool(self.beta.argmax())}

    def fit(self, records: Log) -> None:
        feed(self.network, records)
        if self._output_block:
            self._output_block.rebuild(self.network.past())
        if self.uncertainty:
            for start in range(0, len(records), self.block):
                block = records[start : start + self.block]
                self.uncertainty.prepare(self.network.gradients(block.contexts)[1])
                for row, arm in enumerate(block.arms.tolist()):
                    self.uncertainty.update(row, arm)
