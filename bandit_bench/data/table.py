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

    def first(self, count: int) -> Columns:
        return Columns(self.numbers[:count], self.codes[:count], self.levels)

    def take(self, rows: Array) -> Columns:
        # The arrays are in column order, so taking along the transpose reads memory in order.
        numbers, codes = (np.take(part.T, rows, axis=1).T for part in (self.numbers, self.codes))
        return Columns(numbers, codes, self.levels)


@dataclass(frozen=True)
class Offers:
    """The arms that each row of a log allowed. Few sets of them occur, so each is kept once."""

    sets: Array  # (S, K) booleans
    codes: Array  # (rows,) into `sets`

    def __getitem__(self, rows: Array | slice) -> Array:
        return np.asarray(self.sets[self.codes[rows]])


@dataclass(frozen=True)
class Table:
    columns: Columns
    arms: tuple[str, ...]  # the user's own labels
    labels: Array  # each row's class, logged arm or best arm, as an index into `arms`
    rewards: Array | None = None  # (rows,) for a log; (rows, K) with NaN for an arm not on offer
    propensities: Array | None = None  # for a log that has them
    offers: Offers | None = None  # likewise
    places: Array | None = None  # of the rows in the user's table, if some were left out or moved
    units: Array | None = None  # a number that a log's rows share if they are not independent

    def __len__(self) -> int:
        return len(self.labels)

    def place_of(self, rows: Array) -> Array:
        return rows if self.places is None else np.asarray(self.places[rows])

    def checksum(self) -> str:
        offers = () if self.offers is None else (self.offers.sets, self.offers.codes)
        parts = self.columns.numbers, self.columns.codes, self.labels, self.rewards
        return checksum((self.arms, self.columns.numbers.shape), *parts, self.propensities, *offers)


def checksum(names: object, *arrays: Array | None) -> str:
    digest = hashlib.sha256(repr(names).encode())
    for array in arrays:
        if array is not None:
            digest.update(np.ascontiguousarray(array.T).data)
    return digest.hexdigest()[:16]
