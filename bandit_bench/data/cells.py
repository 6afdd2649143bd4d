"""Reads a column of any type as numbers, if that is what it holds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from bandit_bench.data import amounts, dates
from bandit_bench.data.text import Text, matches
from bandit_bench.interface import Array
from bandit_bench.saving import Saved


@dataclass(frozen=True)
class Notation(Saved):
    """How a column is written. It lets a few new rows be read as a whole table was."""

    kind: str = "numeric"  # or "amounts", with a currency or a percent sign, or "dates"
    mark: str | None = None  # the decimal mark
    first: str | None = None  # "day", "month" or "year", in 01/02/03

    _saved = "kind mark first"


def as_numbers(column: pd.Series, known: Notation) -> tuple[Array, Notation] | None:
    """The numbers, with NaN for a missing one, and their notation; or None for names.

    A column of amounts or dates with a cell that cannot be read is refused.
    """
    dtype, bare = column.dtype, Notation(mark=known.mark)
    if isinstance(dtype, pd.CategoricalDtype) or dtype.kind == "b":
        return None
    if isinstance(dtype, np.dtype) and dtype.kind in "iu":
        return np.asarray(column), bare
    if isinstance(dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return dates.seconds(column), Notation("dates")
    if dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan), Notation("dates")
    if dtype.kind in "iuf":
        return _finite(column.to_numpy(np.float64, na_value=np.nan)), bare

    if not isinstance(dtype, pd.StringDtype):
        held = pd.api.types.infer_dtype(column)
        if held == "bytes":
            return None
        column = column.astype("str")
        if held in ("decimal", "floating", "mixed-integer-float"):
            known = Notation(mark=".")
    if (values := amounts.plain(pa.array(column.array), known.mark)) is not None:
        return _finite(values), bare

    text = Text(column)
    if (values := amounts.plain(text.cells, known.mark)) is not None:
        return _finite(text.rows(values)), bare
    if not matches(text.cells, r".*\d.*").any():
        return None
    if moments := dates.parse(text, known.first):
        return moments[0], Notation("dates", first=moments[1])
    if found := amounts.parse(text, known.mark):
        return _finite(found[0]), Notation("amounts" if found[2] else "numeric", found[1])
    return None


def _finite(values: Array) -> Array:
    return np.where(endless, np.nan, values) if (endless := np.isinf(values)).any() else values
