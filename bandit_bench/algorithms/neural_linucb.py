"""Neural-LinUCB: Algorithm 1 of "Neural Contextual Bandits with Deep Representation and Shallow
Exploration" (Xu, Wen, Zhao and Gu, ICLR 2022). The line numbers below are that algorithm's.

    φ(x; w)      features          A, b, θ   regression     λ   lam
    Algorithm 2  features.train    αₜ        radius(t)      H   features.epochs.H
"""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from bandit_bench.interface import Array, Problem
from bandit_bench.part import Fraction, NonNegative
from bandit_bench.parts import Blended, Estimate, Policy, Rule


class LastLayer(Blended):
    # The paper has `ridge` and false: it trains through each round's own θᵢ, and keeps A and b.
    # Its `linear` is false too, which leaves a plain `Ridge`.
    readout: Literal["ridge", "learned"] = "learned"
    rebuild: bool = True

    _saved = "theta_0"

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        if self.features.epochs.steps == 0:
            yield "readout", "with algo.steps=0"

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng, output=self.readout == "learned")  # line 2: w⁰, A₀ and b₀
        d = self.regression.theta.shape[1]
        self.theta_0 = rng.normal(0, d**-0.5, d)

    def estimate(self, context: Array) -> Estimate:
        estimate = super().estimate(context)  # lines 4 and 5: φ, θᵀφ, and ‖φ‖² in the norm of A⁻¹
        if not self.features.history.count:  # θ₀ serves until the first reward
            means = self.regression.features[self.row(context)] @ self.theta_0
            return Estimate(estimate.mean + means, estimate.variance)
        return estimate

    def train(self, context: Array, arm: int, reward: float) -> None:
        """Follows `regress`, which is lines 6 and 7: A, b and θ."""
        network, regression = self.features, self.regression
        theta = regression.theta[0 if regression.shared else arm]
        if network.update(context, arm, reward, theta):  # lines 8 to 13: every H rounds, a new w
            self.forget()
            if self.rebuild:
                regression.rebuild(network.past())


class TheoremUCB(Rule):
    """Line 5's choice, with a constant α or with the αₜ of Theorem 4.4."""

    alpha: NonNegative | Literal["theorem"] = 0.17
    nu: NonNegative = 1.0
    delta: Fraction = 0.1
    M: NonNegative = 1.0

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        if self.alpha != "theorem":
            yield "nu delta M", "unless algo.alpha=theorem"

    def scores(self, estimate: Estimate) -> Array:  # line 5
        return np.asarray(estimate.mean + self.radius(estimate.t + 1) * estimate.width)

    def choose(self, estimate: Estimate, rng: np.random.Generator) -> int:
        return estimate.best(rng, self.radius(estimate.t + 1))  # the highest of those, compiled

    probabilities = Rule.probabilities

    def radius(self, t: int) -> float:
        if self.alpha != "theorem":
            return self.alpha
        model = self.model
        assert isinstance(model, LastLayer)
        d, H, K = model.regression.theta.size, model.features.epochs.length(t), model.problem.arms
        volume = d * math.log1p(t * math.log(H * K) / model.lam)
        radius = self.nu * math.sqrt(2 * (volume - math.log(self.delta)))
        return radius + math.sqrt(model.lam) * self.M


class NeuralLinUCB(Policy):
    model = LastLayer()
    rule = TheoremUCB()
