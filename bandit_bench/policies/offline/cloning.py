"""Behaviour cloning: predict the logged arm, and ignore the rewards."""

from typing import Any

import numpy as np
from scipy.special import softmax

from bandit_bench.models.losses import cross_entropy
from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.spec import NetworkSpec
from bandit_bench.policies.offline.base import Pessimist, feed, in_epochs
from bandit_bench.problem import Array, Log, Problem

_RIVALS = 3  # where each arm has its own context, the logged one is set against this many others


class Cloning(Pessimist):
    network: LearningNetwork

    def __init__(self, problem: Problem, rng: np.random.Generator, **network: Any) -> None:
        super().__init__(problem, rng, beta=0.0)
        spec = NetworkSpec(layout="heads", rescale=False, **network)
        self._rivals = min(_RIVALS, problem.arms - 1)
        candidates = 1 + self._rivals if problem.per_arm else 0
        self.network = LearningNetwork(problem, spec, rng, True, cross_entropy, candidates)

    def fit(self, records: Log) -> None:
        if not self.problem.per_arm:
            feed(self.network, records)
            return
        arms = self.problem.arms
        for contexts, arm, _ in in_epochs(self.network, records):
            others = (arm + 1 + self.rng.permutation(arms - 1)[: self._rivals]) % arms
            self.network.record_candidates(contexts[[arm, *others]])

    def predict(self, contexts: Array) -> Array:
        """The chance that the behaviour takes each arm."""
        return np.asarray(softmax(self.network.predict(contexts), axis=1))
