"""A bootstrapped ensemble with randomised priors (Osband, Aslanides and Cassirer 2018).

Each member is a trained network plus a fixed random one, and learns from its own share of the
rounds. A round follows one member, chosen at random.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from bandit_bench.interface import Array, Problem
from bandit_bench.part import NonNegative
from bandit_bench.parts import Cached, Estimate, Layers, Network, Policy, Thompson
from bandit_bench.parts.estimate import Sampled


class Ensemble(Cached):
    features: Network = Network()  # the first member, and the others' settings
    members: Annotated[int, Ge(2), Le(100)] = 5
    share: Annotated[float, Gt(0), Le(1)] = 0.9  # the chance that a member learns from a round
    prior: NonNegative = 0.5  # the most that a random network adds, in the rewards' unit

    small: ClassVar[dict[str, Any]] = {"members": 2}
    _saved = "_others _priors"

    def seconds(self, problem: Problem, asked: int) -> float:
        return (self.members - 1) * self.features.seconds(problem, asked)

    def measures(self) -> dict[str, float]:
        each = [member.measures() for member in (self.features, *self._others)]
        return {name: sum(measures[name] for measures in each) for name in each[0]}

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng)
        self._others = [self.features.replace() for _ in range(self.members - 1)]
        self._priors = [Layers(L=1, k=32, dtype=self.features.dtype) for _ in range(self.members)]
        for network in (*self._others, *self._priors):
            network.begin(problem, rng)

    def work(self, contexts: Array) -> Sequence[Array]:
        priors = self.prior * np.tanh(np.stack([f.predict(contexts) for f in self._priors], axis=1))
        trained = [member.predict(contexts) for member in (self.features, *self._others)]
        values = priors + np.stack(trained, axis=1)  # (n, members, K)
        return values.mean(axis=1), values.var(axis=1), values, priors

    def estimate(self, context: Array) -> Estimate:
        mean, variance, values, _ = self.worked(context)
        return Sampled(
            mean, variance, lambda rng, size: values[rng.integers(len(values), size=size)]
        )

    def update(self, context: Array, arm: int, reward: float) -> None:
        priors, lots = self.worked(context, arm)[3][:, arm].tolist(), self.rng.random(self.members)
        for member, prior, lot in zip(
            (self.features, *self._others), priors, lots.tolist(), strict=True
        ):
            member.add(context, arm, reward, counts=lot < self.share, offset=prior)
            if member.end_round():
                self.forget()


class Bootstrap(Policy):
    model = Ensemble()
    rule = Thompson().fixed(alpha=1.0)  # which gives one member's own values
