"""Behaviour cloning: predict the logged arm, and ignore the rewards."""

import itertools
from typing import Any

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts import LCB, Network, Pessimist, Predictions

_RIVALS = 3  # where each arm has its own inputs, the logged one is set against this many others


class Imitation(Predictions):
    features: Network = Network().fixed(layout="heads", rescale=False, loss="sum")

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        candidates = min(1 + _RIVALS, problem.arms) if problem.shared else 0
        super().begin(problem, rng, objective=engine.losses.cross_entropy, candidates=candidates)

    def fit(self, records: Records) -> None:
        network, problem = self.features, self.problem
        offers = np.ones((1, problem.arms), bool) if records.offered is None else records.offered
        rounds = zip(records.contexts, records.arms.tolist(), itertools.cycle(offers))
        for context, arm, offered in rounds:
            if problem.shared:
                others = (arm + 1 + self.rng.permutation(problem.arms - 1)) % problem.arms
                arms = np.append(arm, others[np.argsort(~offered[others], kind="stable")[:_RIVALS]])
                inputs = network.as_inputs(problem.of_arms(context[None], arms[None])[0])
                arm, offered = 0, offered[arms]
            else:
                inputs = network.arm_inputs(context, arm)
            row = network.history.add(inputs, arm, 0.0)
            network.history.readouts[row] = offered - 1.0
            network.history.readouts[row, arm] = 1
            network.end_round()
        network.train()

    def predict(self, contexts: Array) -> Array:
        """The chance that the behaviour takes each arm."""
        from scipy.special import softmax

        return np.asarray(softmax(self.features.predict(contexts), axis=1))


class Cloning(Pessimist):
    model = Imitation()
    rule = LCB().fixed(beta=0.0, linear=False)
