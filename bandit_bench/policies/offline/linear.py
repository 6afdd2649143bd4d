"""Lower confidence bounds from a ridge model: on the contexts, or on a network's last layer."""

from typing import Any

import numpy as np

from bandit_bench.models.linear import LinearModel
from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.spec import NetworkSpec
from bandit_bench.policies.offline.base import Pessimist, feed
from bandit_bench.problem import Array, Log, Problem


class LinLCB(Pessimist):
    """Jin, Yang and Wang's (2021) pessimism, for one step."""

    def __init__(
        self, problem: Problem, rng: np.random.Generator, *, lam: float, beta: Any, intercept: bool
    ) -> None:
        super().__init__(problem, rng, beta)
        self.model = LinearModel(problem, lam, intercept)

    def fit(self, records: Log) -> None:
        def chunk(arm: int) -> tuple[int, Array, Array]:
            own = records[records.arms == arm]
            contexts = own.contexts[:, arm] if self.problem.per_arm else own.contexts
            return arm, self.model.features(contexts)[:, 0], own.rewards

        self.model.ridge.add(chunk(arm) for arm in np.unique(records.arms))

    def predict(self, contexts: Array) -> Array:
        return self.model.ridge.means(self.model.features(contexts))

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        return self.model.ridge.assess(self.model.features(contexts))


class NeuralLinLCB(Pessimist):
    """Neural-LinUCB's model, with the bonus turned into a penalty."""

    network: LearningNetwork

    def __init__(
        self, problem: Problem, rng: np.random.Generator, *, lam: float, beta: Any, **network: Any
    ) -> None:
        super().__init__(problem, rng, beta)
        self.network = LearningNetwork(problem, NetworkSpec(**network), rng)
        self.ridge = self.network.ridge(lam, not self.network.heads)

    def fit(self, records: Log) -> None:
        feed(self.network, records)
        self.ridge.rebuild(self.network.past())

    def predict(self, contexts: Array) -> Array:
        return self.ridge.means(self.network.features(contexts))

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        return self.ridge.assess(self.network.features(contexts))
