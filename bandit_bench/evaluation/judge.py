"""The models behind an estimate on a user's log. They are the same whichever policy is judged."""

from typing import Any

import numpy as np

from bandit_bench.algorithms.cloning import Cloning
from bandit_bench.algorithms.neural_greedy import OfflineGreedy
from bandit_bench.evaluation.estimates import estimate_value
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts.pessimism import pieces

# Every setting is spelled out, so that retuning the learners' defaults does not move their judge.
NETWORK: dict[str, Any] = {
    "L": 2, "m": 100, "k": 100, "init": "he", "dtype": "float32", "trunk": None, "device": "cpu",
    "H": "auto", "start": 0, "steps": "auto", "replay": "shuffle", "batch": 128, "restart": 0.04,
    "optimiser": "adamw", "eta": 3e-3, "tolerance": 0.0, "weight_decay": "auto", "average": 0.97,
    "relevance": True, "window": None,
}  # fmt: skip
_LEAST_PROPENSITY = 1e-3  # that an estimate may take


class Judge:
    def __init__(
        self, problem: Problem, log: Records, held_out: Records, rng: np.random.Generator
    ) -> None:
        self._problem, self._log, self._held_out, self._rng = problem, log, held_out, rng
        rewards = OfflineGreedy(problem, rng, layout="heads", rescale=True, loss="sum", **NETWORK)
        rewards.learn(log)
        self._predicted = rewards.scores(held_out.contexts)
        self._behaviour: Array | None = None

    def estimate_propensities(self) -> None:
        """Fills them in. Each logged record's comes from the records before it."""
        clone = Cloning(self._problem, self._rng, **NETWORK)

        def fill(records: Records) -> Array:
            assert records.propensities is not None
            chances = np.vstack([*map(clone.model.predict, clone.model.batches(records.contexts))])
            logged = chances[np.arange(len(records)), records.arms]
            records.propensities[:] = np.maximum(logged, _LEAST_PROPENSITY)
            return chances

        for piece in pieces(self._log, 0):
            fill(piece)
            clone.learn(piece)
        self._behaviour = fill(self._held_out)

    def __call__(self, policies: list[Array]) -> dict[str, Any]:
        chances = np.zeros(self._predicted.shape)
        for arms in policies:
            chances[np.arange(len(arms)), arms] += 1 / len(policies)
        return estimate_value(self._held_out, chances, self._predicted, self._behaviour)
