"""The base of reward models whose work on a context holds until they are next trained."""

from collections.abc import Sequence

import numpy as np

from bandit_bench.interface import Array, Records
from bandit_bench.parts.model import RewardModel


class Cached(RewardModel):
    """A subclass defines `work`, `estimate` and `update`, and calls `forget` after a training."""

    def work(self, contexts: Array) -> Sequence[Array]:
        """Arrays with a row for each context."""
        raise NotImplementedError

    def prepare(self, contexts: Array) -> None:
        self._coming = self.work(contexts)

    def prepare_played(self, contexts: Sequence[Array], arms: Array) -> None:
        self._played = self.work(np.array(contexts))

    def worked(self, context: Array, arm: int = -1) -> list[Array]:
        """That context's row of each array. A late record is found by its arm."""
        if (row := self.expected.get((id(context), arm))) is not None:
            return [each[row] for each in self._played]
        row = self.row(context)
        return [each[row] for each in self._coming]

    def fit(self, records: Records) -> None:
        for record in self.in_turn(records):
            self.update(*record)

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        estimates = [self.estimate(context) for context in self.preview(contexts)]
        return np.array([e.mean for e in estimates]), np.array([e.variance for e in estimates])
