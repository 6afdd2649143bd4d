"""A table with a row of features for each arm, named in its first column."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_bench.data import files
from bandit_bench.data.encoding import Encoder
from bandit_bench.data.frames import plain
from bandit_bench.data.load import kinds
from bandit_bench.data.names import as_categories, fold, places_of
from bandit_bench.data.schema import infer, named_like_an_id
from bandit_bench.data.table import checksum
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array


@dataclass(frozen=True)
class Items:
    features: Array  # (K, e), standardised, in the order of the arms
    name: str  # of the file, with a checksum of those features
    account: list[str]


def load_items(source: pd.DataFrame | str, arms: tuple[str, ...]) -> Items:
    if isinstance(source, pd.DataFrame):
        by_index = source.index.names == [None] and source.index.dtype.kind not in "iu"
        given, name = source.rename_axis("(index)") if by_index else source, "items"
    else:
        path = Path(source).expanduser()
        given, name = files.read(path, spare=1, setting="data.items"), path.name
    frame = plain(given)
    if frame.shape[1] < 2:
        raise BenchError("data.items needs a column of the arms' names, and then their features")
    table = frame.iloc[_rows_of(arms, frame.iloc[:, 0]), 1:]

    schema, columns = infer(table, (), False)
    # Prices and sizes are often evenly spaced, which in a table of contexts marks a row number.
    counted = [name for name, kind in schema.kinds.items() if "row number" in kind]
    if measured := [name for name in counted if not named_like_an_id(name)]:
        schema, columns = infer(table, measured, False)
    if not any(kind != "constant" and "not used" not in kind for kind in schema.kinds.values()):
        raise BenchError("data.items has no column to learn from: each is constant or an ID")
    features = Encoder(columns, "standard")(columns, np.arange(len(arms)))
    account = [f"items: {len(arms):,} of {len(frame):,}", *(f"  {line}" for line in kinds(schema))]
    return Items(features, f"{name}#{checksum(features.shape, features)[:8]}", account)


def _rows_of(arms: tuple[str, ...], column: pd.Series) -> Array:
    """An arm that is named after a column matches as columns' names do, if nothing else does."""
    names = pd.Series(as_categories(column), dtype="str")
    rows = places_of(pd.Series(as_categories(pd.Series(arms))), names)
    rows = np.where(rows < 0, places_of(map(fold, arms), map(fold, names)), rows)
    if len(lacking := np.flatnonzero(rows < 0)):
        others = f" or {len(lacking) - 1:,} other arms" * (len(lacking) > 1)
        raise BenchError(
            f"data.items has no row for the item {arms[lacking[0]]!r}{others}: its first column, "
            f"{column.name!r}, must name every arm"
        )
    if len(twice := names[rows][names.duplicated(keep=False)[rows]]):
        raise BenchError(f"data.items has more than one row for the item {twice.iloc[0]!r}")
    return rows
