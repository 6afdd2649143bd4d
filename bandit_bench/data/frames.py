"""Gives a DataFrame the plain form of a table: named columns, and one value in each cell."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit_bench.data.text import matches, replaced
from bandit_bench.errors import BenchError
from bandit_bench.limits import MAX_FEATURES


def plain(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows are numbered from 0, and a named index becomes the first columns."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels, allow_duplicates=True) if levels else frame
    frame = frame.reset_index(drop=True)
    frame.columns = [str(name) for name in frame.columns]  # a MultiIndex's tuples too
    if frame.columns.has_duplicates:
        raise BenchError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    return frame


def require_width(columns: int, spare: int = 0) -> None:
    """`spare` columns are not contexts: the label, and those that are dropped."""
    if columns - spare > MAX_FEATURES:
        raise BenchError(
            f"the table has {columns - spare:,} columns; the limit is {MAX_FEATURES:,}"
        )


def spread(column: pd.Series) -> list[pd.Series]:
    """A column `w` of lists of one length as the columns w[0], w[1], ...; any other as itself."""
    if (lists := _lists(column)) is None:
        return [column]
    lengths = pc.list_value_length(lists).to_pandas()
    width = int(lengths.mode().iloc[0])
    if (odd := lengths.notna() & (lengths != width)).any() or not width:
        raise BenchError(
            f"the column {column.name!r} holds lists, which need one length above 0, but data row "
            f"{column.index[odd.argmax()] + 1} has {lengths[odd.argmax()]:.0f} values and most "
            f"have {width}: leave the column out with data.drop"
        )
    require_width(width)
    return [
        pc.list_element(lists, i).to_pandas().set_axis(column.index).rename(f"{column.name}[{i}]")
        for i in range(width)
    ]


def _lists(column: pd.Series) -> pa.Array | None:
    if isinstance(column.dtype, pd.StringDtype):  # as a CSV file holds them: [0.1, 0.2]
        cells = pa.array(column.array)
        if not pc.all(pc.starts_with(cells, "[")).as_py():
            return None
        if matches(cells, r"\[([-+\d.eE,\s]|nan)*\]").sum() < column.count():
            return None
        return pc.split_pattern_regex(replaced(cells, r"^\[\s*|\s*\]$"), r"[,\s]+")
    if column.dtype.kind != "O" or column.dtype == "category":
        return None
    cells = column.to_numpy(object)
    if not any(
        issubclass(t, list | tuple | np.ndarray | dict | set) for t in set(map(type, cells))
    ):
        return None
    try:
        lists = pa.array(cells, from_pandas=True)
        if pa.types.is_list(lists.type) and not pa.types.is_nested(lists.type.value_type):
            return lists
    except pa.ArrowException, TypeError:
        pass
    raise BenchError(
        f"the column {column.name!r} holds records, nested lists, or lists among other values: "
        "give each value a column, or leave the column out with data.drop"
    )
