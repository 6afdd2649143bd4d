"""Policies on the network's predictions alone: ε-greedy, and SquareCB (Foster and Rakhlin 2020)."""

from typing import Any

import numpy as np

from bandit_bench.models import rules
from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.spec import NetworkSpec, Warmup
from bandit_bench.policies.base import BlockPolicy
from bandit_bench.problem import Array, Problem


class _Predicting(BlockPolicy):
    network: LearningNetwork

    def __init__(
        self, problem: Problem, rng: np.random.Generator, *, warmup: Warmup, **network: Any
    ) -> None:
        super().__init__(problem, rng, warmup)
        self.network = LearningNetwork(problem, NetworkSpec(**network), rng)

    def prepare(self, contexts: Array) -> None:
        self.predictions = self.network.predict(contexts)

    def learn(self, row: int, context: Array, arm: int, reward: float) -> None:
        self.network.record(context, arm, reward)
        self.train_if_due()


class NeuralGreedy(_Predicting):
    def __init__(
        self, problem: Problem, rng: np.random.Generator, *, epsilon: float, **params: Any
    ) -> None:
        super().__init__(problem, rng, **params)
        self.epsilon = epsilon

    def choose(self, row: int) -> int:
        if self.epsilon and self.rng.random() < self.epsilon:
            return int(self.rng.integers(self.problem.arms))
        return rules.greedy(self.predictions[row], self.rng)


class SquareCB(_Predicting):
    """The learning rate in round t is γ·√(K·t)."""

    def __init__(
        self, problem: Problem, rng: np.random.Generator, *, gamma: float, **params: Any
    ) -> None:
        super().__init__(problem, rng, **params)
        self.gamma = gamma

    def choose(self, row: int) -> int:
        rate = self.gamma * (self.problem.arms * (self.t + 1)) ** 0.5
        return rules.inverse_gap(self.predictions[row], rate, self.rng)
