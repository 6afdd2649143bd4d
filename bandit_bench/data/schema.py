"""Decides what each column of a DataFrame is, and applies that to these or to new rows."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit_bench.data.cells import Notation, as_numbers
from bandit_bench.data.frames import plain, require_width, spread
from bandit_bench.data.names import as_categories, category_key, find_column
from bandit_bench.data.table import Columns
from bandit_bench.data.text import matches
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array
from bandit_bench.machine import require_memory
from bandit_bench.saving import Saved

MAX_LEVELS = 256  # of a categorical column; rarer values share "none of these"

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|idx|index|key|row|no|nr|rownum)\W*$|^id[\W_]|^unnamed|^column0+$)"
    r"|[a-z](Id|ID)$|^#?$"
)


@dataclass(frozen=True)
class Schema(Saved):
    numeric: dict[str, Notation]
    categorical: dict[str, tuple[str, ...]]  # a column's levels; "" stands for a missing value
    kinds: dict[str, str]  # every column's kind in words, for the user
    lists: dict[str, int]  # the length of each column that holds lists

    _saved = "numeric categorical kinds lists"

    def columns(self, frame: pd.DataFrame) -> Columns:
        """The contexts of rows that have the columns that this schema was made from."""
        frame = plain(frame)
        found: dict[str, pd.Series] = {}
        for name, length in self.lists.items():
            column = frame[find_column(frame, name, "the column")].rename(name)
            parts = spread(column) if column.count() else [column] * length
            if len(parts) != length:
                raise BenchError(f"the column {name!r} had lists of {length} values in the log")
            found |= {f"{name}[{i}]": part for i, part in enumerate(parts)}
        for name in (*self.numeric, *self.categorical):
            if name not in found:
                found[name] = frame[find_column(frame, name, "the column")]
        numbers = [_like(found[name], notation) for name, notation in self.numeric.items()]
        texts = {name: as_categories(found[name]) for name in self.categorical}
        return _columns(len(frame), numbers, texts, self.categorical)

    def row(self, cells: Mapping[Any, Any]) -> Columns:
        """The same for one row. Plain numbers, moments and words need no DataFrame."""
        numbers = np.array([[_plain_number(cells.get(k, ""), v) for k, v in self.numeric.items()]])
        words = [cells.get(name, ()) for name in self.categorical]
        if numbers.dtype.kind != "f" or not all(map(pd.api.types.is_scalar, words)):
            return self.columns(pd.DataFrame([cells]))
        keys = ("" if pd.isna(word) else category_key(word) for word in words)
        codes = [places.get(key, -1) for key, places in zip(keys, self._places, strict=True)]
        return Columns(numbers, np.array([codes], np.int16), tuple(map(len, self._places)))

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{key: i for i, key in enumerate(keys)} for keys in self.categorical.values()]


def _plain_number(cell: Any, notation: Notation) -> float | None:
    """None if it takes more reading."""
    if cell is None or cell is pd.NaT or cell is pd.NA:
        return math.nan
    if notation.kind == "dates":
        return pd.Timestamp(cell).timestamp() if isinstance(cell, datetime) else None
    if isinstance(cell, bool) or not isinstance(cell, int | float | np.integer | np.floating):
        return None
    return float(cell) if math.isfinite(cell) else math.nan


def infer(frame: pd.DataFrame, keep: Collection[str], trusted: bool) -> tuple[Schema, Columns]:
    """With `trusted`, the table is known to have no ID, and the search for one is skipped."""
    require_width(frame.shape[1])
    of_file = Notation(mark=frame.attrs.get("decimal"))
    parts = {name: spread(column) for name, column in frame.items()}
    require_width(sum(map(len, parts.values())))
    lists = {name: len(each) for name, each in parts.items() if each[0].name != name}
    schema = Schema({}, {}, {}, lists)
    numbers: list[Array] = []
    texts: dict[str, pd.Categorical] = {}
    for source, column in ((source, part) for source, each in parts.items() for part in each):
        name, suspect = column.name, not trusted and source not in keep and source not in lists
        if name in schema.kinds:
            raise BenchError(f"two columns are named {name!r}")
        found = as_numbers(column, of_file)
        if found and not _are_names(column, found[0]):
            values, notation = found
            gaps = int(np.isnan(values).sum()) if values.dtype.kind == "f" else 0
            if gaps == len(values):
                schema.kinds[name] = "empty, not used"
            elif suspect and notation.kind == "numeric" and _numbers_rows(name, values):
                schema.kinds[name] = "an ID or row number, not used"
            else:
                numbers.append(values)
                schema.numeric[name] = notation
                constant = not gaps and values.min() == values.max()
                kind = "dates or times" if notation.kind == "dates" else "numeric"
                schema.kinds[name] = "constant" if constant else kind + _missing(gaps)
            continue
        text = as_categories(column)
        counts = text.value_counts().sort_values(ascending=False, kind="stable")
        named = counts.drop("", errors="ignore")
        if len(counts) == 1:
            schema.kinds[name] = "constant"
        elif suspect and len(named) > max(10, 0.9 * named.sum()):
            schema.kinds[name] = "an ID or free text, not used"
        else:
            texts[name], schema.categorical[name] = text, tuple(sorted(counts.index[:MAX_LEVELS]))
            kind = "boolean" if len(named) == 2 else f"categorical ({len(named):,} values)"
            rare = f", of which the {MAX_LEVELS} commonest are used" * (len(counts) > MAX_LEVELS)
            schema.kinds[name] = kind + rare + _missing(int(counts.get("", 0)))
    return schema, _columns(len(frame), numbers, texts, schema.categorical)


def _like(column: pd.Series, notation: Notation) -> Array:
    """New rows of a numeric column, read as the log's were."""
    found = as_numbers(column.astype(object) if column.dtype == "category" else column, notation)
    dated = notation.kind == "dates"
    if not found or ((found[1].kind == "dates") != dated and not np.isnan(found[0]).all()):
        raise BenchError(
            f"the column {column.name!r} held {'dates' if dated else 'numbers'} in the log, but "
            f"here it has {', '.join(map(repr, column.dropna().astype(str).unique()[:3]))}"
        )
    return found[0]


def _missing(count: int) -> str:
    return f", {count:,} missing" if count else ""


def _are_names(column: pd.Series, values: Array) -> bool:
    """Whether different names would become one number: `none` and `unknown`, 007 and 7, or IDs."""
    if column.dtype.kind in "fmM" or values.dtype.itemsize < 8:
        return False
    present = values[~np.isnan(values)].astype(np.float64)
    if not len(present):
        return bool(column.nunique() > 1)
    if (present != np.floor(present)).any():
        return False
    long = np.abs(present).max() > 2**53
    if not long and not isinstance(column.dtype, pd.StringDtype):
        return False
    cells = pa.array(column.astype("str").array).unique()
    digits = cells.filter(matches(cells, r"\d+"))
    if long:  # those that hardly repeat may be nanoseconds
        return 0 < len(digits) <= len(present) / 2
    return bool(len(pc.utf8_ltrim(digits, "0").unique()) < len(digits))


def named_like_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def _numbers_rows(name: str, values: Array) -> bool:
    """Whole numbers, nearly all different, that count the rows or are called an ID."""
    values = values[~np.isnan(values)].astype(np.float64)
    rows = len(values)
    if rows < 5 or (values != np.floor(values)).any():
        return False
    distinct = np.unique(values)
    if named_like_an_id(name):
        return len(distinct) > 0.9 * rows
    if len(distinct) <= 0.98 * rows:
        return False
    span, even = np.ptp(distinct), np.ptp(np.diff(distinct)) == 0
    # Measurements this dense would have rows² / (2 span) ties. A filtered row number has none.
    filtered = len(distinct) == rows and span < min(5 * rows, rows**2 / 20)
    return bool(even or span < 1.5 * rows or filtered)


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
