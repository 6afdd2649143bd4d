"""A table as arrays, so that workers can share one copy and need no pandas."""

import hashlib
from dataclasses import dataclass

import numpy as np

from bandit_bench.interface import Array


@dataclass(frozen=True)
class Columns:
    """The contexts, and nothing that could tell an encoder about a label."""

    numbers: Array  # (rows, numeric columns), NaN where missing
    codes: Array  # (rows, categorical columns), from 0; -1 for a level that has no feature
    levels: tuple[int, ...]  # how many each categorical column has

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Array) -> "Columns":
        # The arrays are in column order, so taking along the transpose reads memory in order.
        numbers, codes = (np.take(part.T, rows, axis=1).T for part in (self.numbers, self.codes))
        return Columns(numbers, codes, self.levels)


@dataclass(frozen=True)
class Table:
    columns: Columns
    arms: tuple[str, ...]  # the user's own labels
    labels: Array  # each row's class, or for a log the logged arm, as an index into `arms`
    rewards: Array | None = None  # for a log
    propensities: Array | None = None  # for a log that has them

    def __len__(self) -> int:
        return len(self.labels)

    def checksum(self) -> str:
        digest = hashlib.sha256(repr((self.arms, self.columns.numbers.shape)).encode())
        parts = self.columns.numbers, self.columns.codes, self.labels
        for part in (*parts, self.rewards, self.propensities):
            if part is not None:
                digest.update(np.ascontiguousarray(part.T).data)
        return digest.hexdigest()[:16]
