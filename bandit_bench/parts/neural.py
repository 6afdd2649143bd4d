"""Reward models whose mean is a network's own output, f."""

from collections.abc import Sequence
from functools import cached_property
from time import perf_counter
from typing import Any, Literal

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.part import Positive
from bandit_bench.parts.estimate import Estimate
from bandit_bench.parts.layers import Layers
from bandit_bench.parts.model import RewardModel
from bandit_bench.parts.network import Network

_CHUNK = 256  # rounds whose gradients are taken at once


class Predictions(RewardModel):
    """f, with no uncertainty."""

    features: Layers = Network()

    def prepare(self, contexts: Array) -> None:
        self._means = self.predict(contexts)

    def estimate(self, context: Array) -> Estimate:
        row = self.row(context)
        return Estimate(self._means[row].copy(), np.zeros(self.problem.arms))  # a rule may alter it

    def update(self, context: Array, arm: int, reward: float) -> None:
        if self.features.update(context, arm, reward):
            self.forget()

    def fit(self, records: Records) -> None:
        self.forget()
        self.features.fit(records)

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        means = self.predict(contexts)
        return means, np.zeros(means.shape)

    def predict(self, contexts: Array) -> Array:
        return self.features.predict(contexts)


class Gradients(Predictions):
    """f, with the variance gᵀZ⁻¹g/m, where g = ∇f in all the weights and Z = λI + Σggᵀ/m."""

    features: Layers = Network().fixed(trunk=None)
    lam: Positive = 0.1
    covariance: Literal["diagonal", "full"] = "diagonal"

    _saved = "uncertainty"

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng, **options)
        self._start_afresh()
        self.block = self.batch = self.uncertainty.block
        self._seconds = 0.0

    def measures(self) -> dict[str, float]:
        return {"gradient_seconds": self._seconds} if self._seconds else {}

    def prepare(self, contexts: Array) -> None:
        began = perf_counter()
        self._means, factors = self.features.gradients(contexts)
        self._seconds += perf_counter() - began
        self.uncertainty.prepare(factors)

    def prepare_played(self, contexts: Sequence[Array], arms: Array) -> None:
        self._expect(self.features.own_inputs(np.array(contexts), arms), arms)

    def estimate(self, context: Array) -> Estimate:
        row = self.row(context)
        return _Bounded(self._means[row].copy(), self, row)

    def update(self, context: Array, arm: int, reward: float) -> None:
        if self.expected and (row := self.expected.get((id(context), arm))) is not None:
            self.uncertainty.update_expected(row, arm)
        else:
            self.uncertainty.update(self.row(context), arm)
        if self.features.update(context, arm, reward):
            self.forget()
            self._slide()

    def fit(self, records: Records) -> None:
        super().fit(records)
        if not self._slide():
            self._add(self.features.own_inputs(records.contexts, records.arms), records.arms)

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        self.forget()
        means, factors = self.features.gradients(contexts)
        return means, self.uncertainty.assess(factors)

    def _start_afresh(self) -> None:
        kind = engine.gradients.Full if self.covariance == "full" else engine.gradients.Diagonal
        self.uncertainty = kind(self.features.mlp, self.problem, self.lam)

    def _slide(self) -> bool:
        """Once rounds have left the network's window, Z is made of those that are still in it."""
        network = self.features
        if not isinstance(network, Network) or network.played <= (kept := network.history.count):
            return False
        self._start_afresh()
        self._add(network.history.inputs[:kept], network.history.arms[:kept])
        return True

    def _add(self, inputs: Array, arms: Array) -> None:
        for start in range(0, len(arms), _CHUNK):
            self._expect(inputs[start : start + _CHUNK], chunk := arms[start : start + _CHUNK])
            for row, arm in enumerate(chunk.tolist()):
                self.uncertainty.update_expected(row, arm)

    def _expect(self, inputs: Array, arms: Array) -> None:
        mlp = self.features.mlp
        self.uncertainty.expect(mlp.factors(mlp.backend.put(inputs[:, None]), arms)[1], arms)


class _Bounded(Estimate):
    """A variance is dear and a ceiling on it is cheap, and most rounds need only the ceilings."""

    def __init__(self, mean: Array, model: Gradients, row: int) -> None:
        self.mean, self._uncertainty, self._row = mean, model.uncertainty, row

    @cached_property
    def variance(self) -> Array:  # type: ignore[override]
        return self._uncertainty.variance(self._row)

    def best(self, rng: np.random.Generator, alpha: float, draws: Array | None = None) -> int:
        ceiling = self._uncertainty.ceiling(self._row)
        arm = engine.rounds.surely_best(self.mean, ceiling, alpha, draws)
        return arm if arm >= 0 else super().best(rng, alpha, draws)
