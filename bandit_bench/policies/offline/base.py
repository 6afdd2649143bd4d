"""What the offline learners share: the log in pieces, and the rule mean − β·width."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from bandit_bench.models import rules
from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.pessimism import BetaChooser, lower_bounds
from bandit_bench.problem import Array, Log, Problem

# Little ties down a rarely logged arm's score, so the last stretch of a log can move it far. The
# choice of β is therefore checked against the final model, on this many of the newest records.
_RECHECKED = 500


def pieces(records: Log, seen: int) -> Iterator[Log]:
    """Stretches of at most half of what came before, so that a model is never far out of date."""
    start = 0
    while start < len(records):
        stop = start + max(25, (seen + start) // 2)
        yield records[start:stop]
        start = stop


def in_epochs(network: LearningNetwork, records: Log) -> Iterator[tuple[Array, int, float]]:
    """Yields each record to be stored, and trains after each epoch as an online policy would."""
    for record in zip(
        records.contexts, records.arms.tolist(), records.rewards.tolist(), strict=True
    ):
        yield record
        if not network.rounds_left:
            network.train()
    network.train()


def feed(network: LearningNetwork, records: Log) -> None:
    for record in in_epochs(network, records):
        network.record(*record)


class Pessimist:
    mixture = False  # the output is the uniform mixture of the policies along the way
    capacity: int | None = None  # records beyond this many are ignored
    network: LearningNetwork | None = None

    def __init__(
        self, problem: Problem, rng: np.random.Generator, beta: float | Literal["auto"]
    ) -> None:
        self.problem, self.rng = problem, rng
        self.seen = 0
        self.beta = np.array([0.0 if beta == "auto" else beta])  # for each kind of width
        self._chooser = BetaChooser() if beta == "auto" else None
        # contexts to assess at once
        self.block = max(1, 2048 // (problem.arms if problem.per_arm else 4))

    def fit(self, records: Log) -> None:
        raise NotImplementedError

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        """Each arm's mean (n, K), and its variance (n, K) or several kinds of it (n, K, kinds)."""
        raise NotImplementedError

    def predict(self, contexts: Array) -> Array:
        return self.assess(contexts)[0]

    def scale(self) -> tuple[float, float]:
        """The reward that the model predicts as 0, and its unit."""
        return (self.network.centre, self.network.unit) if self.network else (0.0, 1.0)

    def learn(self, records: Log) -> None:
        if self.capacity is not None:
            records = records[: max(0, self.capacity - self.seen)]
        for piece in pieces(records, self.seen):
            if self._chooser is not None and self.seen:
                self._chooser.add(*self.bounds(piece.contexts), piece, self.seen + len(piece))
            self.fit(piece)
            self.seen += len(piece)
        if self._chooser and len(records):  # a chooser is true once it has records
            newest = records.contexts[-min(len(records), len(self._chooser), _RECHECKED) :]
            self.beta = self._chooser.best(self.bounds(newest))

    def means(self, contexts: Array) -> Array:
        """The predictions, on the model's own scale."""
        return np.concatenate([self.predict(block) for block in self._blocks(contexts)])

    def bounds(self, contexts: Array) -> tuple[Array, Array]:
        """Means and widths, in the rewards' own units."""
        parts = [self.assess(block) for block in self._blocks(contexts)]
        means, variances = (np.concatenate(each) for each in zip(*parts, strict=True))
        if not (np.isfinite(means).all() and np.isfinite(variances).all()):
            raise rules.not_finite()
        centre, unit = self.scale()
        return centre + unit * means, unit * np.sqrt(np.atleast_3d(variances))

    def act(self, contexts: Array) -> Array:
        if not self.beta.any():
            scores = self.means(contexts)
        else:
            scores = lower_bounds(*self.bounds(contexts), self.beta)
        return rules.best_arms(scores, self.rng)

    def measures(self) -> dict[str, float]:
        own = self.network.measures() if self.network else {}
        return {"beta_used": float(self.beta.max())} | own

    def _blocks(self, contexts: Array) -> list[Array]:
        return [
            contexts[start : start + self.block] for start in range(0, len(contexts), self.block)
        ]
