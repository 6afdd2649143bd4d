"""Recognises the rows that a policy was trained on, so that they never speak for it."""

import numpy as np
import pandas as pd

from bandit_bench.data.repeats import row_hashes
from bandit_bench.data.table import Columns
from bandit_bench.interface import Array
from bandit_bench.saving import Saved


def record_hashes(columns: Columns, arms: Array, rewards: Array) -> Array:
    """In single precision, so that they survive a change of file format."""
    return row_hashes(columns, arms, rewards, precision=np.float32)


class Seen(Saved):
    """The hashes of the trained rows, and the length and the sum of those of their whole log."""

    _saved = "_parts _length _total"

    def __init__(self) -> None:
        self._parts, self._length, self._total = [np.zeros(0, np.uint64)], 0, 0

    def add(self, log: Array, trained: Array | slice = slice(None)) -> None:
        self._parts.append(log[trained])
        self._length, self._total = self._length + len(log), (self._total + int(log.sum())) % 2**64

    def state(self) -> dict[str, object]:
        self._parts = [np.concatenate(self._parts)]
        return super().state()

    def among(self, hashes: Array) -> Array:
        """Booleans for the rows of a log.

        Where contexts are coarse, a new row can equal a trained one by chance, and to drop it
        would bias the estimate. So equal rows count only if the logs are seen to overlap.
        """
        trained, counts = np.unique(np.concatenate(self._parts), return_counts=True)
        places = pd.Index(trained).get_indexer(hashes)
        times = np.append(counts, 0)[places]  # that each row was trained on
        if np.sum(counts == 1) >= 0.99 * counts.sum():
            return np.asarray(times > 0)
        # After Good and Turing, so many new rows would equal one that was trained on just once.
        chance = len(hashes) * 2 * (np.sum(counts == 2) + 1) / counts.sum()
        overlaps = np.sum(times == 1) > chance + 5 * chance**0.5
        if not overlaps and int(hashes[: self._length].sum()) != self._total:
            return np.zeros(len(hashes), bool)
        return np.asarray(pd.Series(places).groupby(places).cumcount() < times)
