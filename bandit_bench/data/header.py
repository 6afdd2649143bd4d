"""Finds the header among a text file's rows, and never takes a row of data for one."""

import numpy as np
import pandas as pd
import pyarrow as pa

from bandit_bench.data.names import fold, matching
from bandit_bench.data.text import GAPS, matches
from bandit_bench.interface import Array

TOP = 50  # rows in which the header is looked for
_WIDEST = 200  # columns that are compared with it, besides the label's
_NUMBER = r"\PL*\d\PL*|[-+\d.]+[eE][-+]?\d+"  # dates and amounts too


def find(top: Array, known_column: str | None) -> tuple[int, int | None]:
    """The header's row in `top`, whose empty cells are "", and the place of `known_column` in it.

    Titles may stand above the header, so it is found by the name that the user gave.
    """
    filled = top != ""
    extents = np.where(filled.sum(axis=1) > 1, top.shape[1] - filled[:, ::-1].argmax(axis=1), 0)
    wanted = fold(known_column or "")
    for row in np.flatnonzero(extents >= np.median(extents)):
        names = [fold(cell) for cell in top[row]]
        if wanted and (found := [wanted] * (wanted in names) or matching(names, wanted)):
            return int(row), names.index(found[0])
    for row in np.flatnonzero(extents) if wanted else ():  # a header with too few names
        if extents[row] < np.median(extents) and wanted in (names := [*map(fold, top[row])]):
            return int(row), names.index(wanted)
    return int((filled.sum(axis=1) + ~filled[:, 0] >= np.median(extents)).argmax()), None


def is_data(header: list[str], table: pa.Table, rows: Array, label: int | None) -> bool:
    """Whether this row is like those `rows`: its cells could be values of their own columns."""
    numbered = [name for name in header if name]
    if any(numbered == [str(i + start) for i in range(len(numbered))] for start in (0, 1)):
        return False  # as pandas names columns
    alike = {}
    for index in {*range(min(len(header), _WIDEST)), label or 0}:
        name, values = header[index], table.column(index).take(rows).drop_null().unique()
        if name.lower() in GAPS:
            continue
        numbers = matches(pa.concat_arrays([pa.array([name], values.type), values]), _NUMBER)
        if not numbers[0] and numbers.mean() > 0.5:
            return False  # a word above numbers
        alike[index] = values.index(name).as_py() >= 0 or (numbers[0] and _near(name, values))
    return alike.get(-1 if label is None else label, True) and 2 * sum(alike.values()) >= len(alike)


def _near(name: str, values: pa.Array) -> bool:
    """Years or wavelengths name columns whose values are far from them."""
    number = pd.to_numeric(name, errors="coerce")
    others = pd.to_numeric(values.to_pandas(), errors="coerce")
    if np.isnan(number):
        return bool(others.isna().mean() > 0.5 and matches(values, _NUMBER).any())
    return bool(abs(number - others.median()) <= 2 * (others.max() - others.min()))
