"""A user's log: someone else's decisions, of which the truth is not known."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from bandit_bench.interface import Records
from bandit_bench.part import Fraction
from bandit_bench.worlds.tables import TableWorld

if TYPE_CHECKING:
    from bandit_bench.data.load import Loaded


class Log(TableWorld):
    path: str | None = None
    action: str
    reward: str
    propensity: str | None = None
    holdout: Fraction = 0.3  # the share of rows on which the learned policy is judged

    knows_truth: ClassVar[bool] = False

    def read(self) -> "Loaded":
        from bandit_bench.data.load import load

        source = self.path if self.frame is None else self.frame
        return load(source, self.action, self.reward, self.propensity, self.drop, self.keep)

    def records(self, count: int, rng: np.random.Generator) -> Records:
        """So many rows, in a random order."""
        contexts, table = self.shuffled(count, rng), self.table
        assert table.rewards is not None
        rows = contexts.rows
        chances = np.ones(len(rows)) if table.propensities is None else table.propensities[rows]
        order = np.arange(len(rows))
        return Records(contexts[:], table.labels[rows], table.rewards[rows], chances, order)
