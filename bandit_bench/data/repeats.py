"""Rows of a log that are not independent: copies, or one user who is given the same arm again."""

from typing import Any

import numpy as np
import pandas as pd

from bandit_bench.data.table import Columns
from bandit_bench.interface import Array

_SURE = 5.0  # standard deviations
_MIX = np.uint64(0x9E3779B97F4A7C15)


def row_hashes(columns: Columns, *others: Array, precision: Any = np.float64) -> Array:
    """64 bits for each row. Saved policies hold these, so they must never change."""
    hashes = np.zeros(len(columns), np.uint64)
    for column in (*columns.numbers.T, *columns.codes.T, *others):
        with np.errstate(over="ignore"):
            values = column.astype(precision).astype(np.float64) + 0.0  # so that −0 is 0
        values[np.isnan(values)] = np.nan  # of the many that there are
        hashes += values.view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _MIX
        hashes ^= hashes >> np.uint64(29)
    return hashes


def units(columns: Columns, arms: Array, propensities: Array | None) -> Array | None:
    """A number for each row, the same for those that must count as one; or None if none must.

    Rows that merely share a context share its arm no more often than the propensities say.
    """
    hashes = row_hashes(columns)
    if np.diff(np.sort(hashes)).all():
        return None
    contexts = pd.factorize(hashes)[0]
    # A context that a fiftieth of the rows have is a segment, and no single user's.
    personal = np.bincount(contexts)[contexts] <= max(20, len(arms) / 50)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(personal))
    rows = rows[np.argsort(contexts[rows], kind="stable")]
    paired = contexts[rows[1:]] == contexts[rows[:-1]]
    first, second = rows[:-1][paired], rows[1:][paired]
    chances = (np.bincount(arms) / len(arms))[arms] if propensities is None else propensities
    excess = (arms[first] == arms[second]) - chances[first]
    if excess.sum() <= _SURE * np.sqrt(excess @ excess):
        return None
    keys = np.where(personal, contexts * (arms.max() + 1) + arms, -1 - np.arange(len(arms)))
    return np.asarray(pd.factorize(keys)[0])
