"""Decides what each column of a DataFrame is, and applies that to these or to new rows."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bandit_bench.config.settings import MAX_FEATURES
from bandit_bench.data.cells import as_numbers, as_text, find_column
from bandit_bench.data.table import Columns
from bandit_bench.errors import BenchError
from bandit_bench.machine import require_memory
from bandit_bench.problem import Array

MAX_LEVELS = 256  # of a categorical column; rarer values share "none of these"

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|idx|index|key|row|no|nr|rownum)\W*$|^id[\W_]|^unnamed|^column0+$)"
    r"|[a-z](Id|ID)$|^#?$"
)


@dataclass(frozen=True)
class Schema:
    numeric: tuple[str, ...]
    categorical: dict[str, tuple[str, ...]]  # a column's levels; "" stands for a missing value
    kinds: dict[str, str]  # every column's kind in words, for the user

    def columns(self, frame: pd.DataFrame) -> Columns:
        """The contexts of rows that have the columns that this schema was made from."""
        frame = frame.rename(columns=str).reset_index(drop=True)
        numbers = []
        for name in self.numeric:
            values = as_numbers(frame[find_column(frame, name, "the column")])
            if values is None:
                raise BenchError(f"the column {name!r} was numeric in the log, and is text here")
            numbers.append(values)
        texts = {
            name: as_text(frame[find_column(frame, name, "the column")])
            for name in self.categorical
        }
        return _columns(len(frame), numbers, texts, self.categorical)


def infer(frame: pd.DataFrame, keep: Collection[str], trusted: bool) -> tuple[Schema, Columns]:
    """With `trusted`, the table is known to have no ID, and the search for one is skipped."""
    if frame.shape[1] > MAX_FEATURES:
        raise BenchError(f"the table has {frame.shape[1]:,} columns; the limit is {MAX_FEATURES:,}")
    numbers: dict[str, Array] = {}
    texts: dict[str, pd.Categorical] = {}
    levels: dict[str, tuple[str, ...]] = {}
    kinds: dict[str, str] = {}
    for name, column in frame.items():
        values = as_numbers(column)
        suspect = not trusted and name not in keep
        if values is not None:
            gaps = int(np.isnan(values).sum()) if values.dtype.kind == "f" else 0
            if gaps == len(values):
                kinds[name] = "empty, not used"
            elif suspect and _numbers_rows(name, values):
                kinds[name] = "an ID or row number, not used"
            else:
                numbers[name] = values
                constant = not gaps and values.min() == values.max()
                kinds[name] = "constant" if constant else "numeric" + _missing(gaps)
            continue
        text = as_text(column)
        counts = text.value_counts().sort_values(ascending=False, kind="stable")
        named = counts.drop("", errors="ignore")
        if len(counts) == 1:
            kinds[name] = "constant"
        elif suspect and len(named) > max(10, 0.9 * named.sum()):
            kinds[name] = "an ID or free text, not used"
        else:
            texts[name], levels[name] = text, tuple(sorted(counts.index[:MAX_LEVELS]))
            kind = "boolean" if len(named) == 2 else f"categorical ({len(named):,} values)"
            rare = f", of which the {MAX_LEVELS} commonest are used" * (len(counts) > MAX_LEVELS)
            kinds[name] = kind + rare + _missing(int(counts.get("", 0)))
    columns = _columns(len(frame), list(numbers.values()), texts, levels)
    return Schema(tuple(numbers), levels, kinds), columns


def _missing(count: int) -> str:
    return f", {count:,} missing" if count else ""


def _numbers_rows(name: str, values: Array) -> bool:
    """Whole numbers, all different, that are in order, or nearly gapless, or called an ID."""
    values = values[~np.isnan(values)].astype(np.float64)
    if len(values) < 5 or (values != np.floor(values)).any():
        return False
    distinct, steps = len(np.unique(values)), np.diff(values)
    if _ID_NAME.search(name):
        return distinct > 0.9 * len(values)
    in_order = (steps >= 0).all() or (steps <= 0).all()
    gapless = np.ptp(values) < 1.5 * len(values)
    return bool(distinct > 0.98 * len(values) and (in_order or gapless))


def _columns(
    rows: int,
    numbers: list[Array],
    texts: dict[str, pd.Categorical],
    levels: dict[str, tuple[str, ...]],
) -> Columns:
    dtype = np.result_type(np.uint8, *{values.dtype for values in numbers})
    size = rows * (len(numbers) * dtype.itemsize + 2 * len(texts))
    require_memory(size, "the table", "Use fewer rows or columns.")
    codes = [text.set_categories(levels[name]).codes for name, text in texts.items()]
    return Columns(
        np.array(numbers, dtype).reshape(len(numbers), rows).T,
        np.array(codes, np.int16).reshape(len(codes), rows).T,
        tuple(len(levels[name]) for name in texts),
    )
