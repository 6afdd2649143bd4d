"""Behaviour cloning: predict the logged arm, and ignore the rewards."""

from typing import Any

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts import LCB, Network, Pessimist, Predictions

_RIVALS = 3  # where each arm has its own context, the logged one is set against this many others


class Imitation(Predictions):
    features: Network = Network().fixed(layout="heads", rescale=False, loss="sum")

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        candidates = min(1 + _RIVALS, problem.arms) if problem.per_arm else 0
        super().begin(problem, rng, objective=engine.losses.cross_entropy, candidates=candidates)

    def fit(self, records: Records) -> None:
        if not self.problem.per_arm:
            super().fit(records)
            return
        network, arms = self.features, self.problem.arms
        for contexts, arm in zip(records.contexts, records.arms.tolist(), strict=True):
            rivals = (arm + 1 + self.rng.permutation(arms - 1)[:_RIVALS]) % arms
            row = network.history.add(network.as_inputs(contexts[[arm, *rivals]]), 0, 0.0)
            network.history.readouts[row, 0] = 1
            network.end_round()
        network.train()

    def predict(self, contexts: Array) -> Array:
        """The chance that the behaviour takes each arm."""
        from scipy.special import softmax

        return np.asarray(softmax(self.features.predict(contexts), axis=1))


class Cloning(Pessimist):
    model = Imitation()
    rule = LCB().fixed(beta=0.0)
