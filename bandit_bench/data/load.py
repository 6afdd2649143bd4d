"""From a file or a DataFrame to a table, with an account of what was read."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_bench.data import files, openml_cache
from bandit_bench.data.frames import plain
from bandit_bench.data.names import find_column, find_columns, typed
from bandit_bench.data.outcomes import (
    read_arms,
    read_arms_rewards,
)
from bandit_bench.data.schema import Schema, infer
from bandit_bench.data.table import Columns, Table
from bandit_bench.data.text import GAPS
from bandit_bench.errors import BenchError
from bandit_bench.limits import MAX_ARMS

_SHIPPED = Path(__file__).parent / "shipped"
type Source = pd.DataFrame | str | None


@dataclass(frozen=True)
class Loaded:
    table: Table
    schema: Schema
    account: list[str]  # lines for the user
    arm_values: pd.Series  # each arm as the table itself holds it, with its type
    frame: pd.DataFrame | None = None  # a log's own columns, with all its rows

    @cached_property
    def checksum(self) -> str:
        return self.table.checksum()


def load(
    source: Source,
    label: str | None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    trusted: bool = False,
) -> Loaded:
    """Without a `label`, that is the last column. A `trusted` table is known to have no ID."""
    frame = plain(given := read(source, label, 1 + spare(drop)))
    target = find_column(frame, label, "data.label") if label else frame.columns[-1]
    labels = read_arms(frame[target], "label")
    usable = labels.codes >= 0
    places = None if usable.all() else np.flatnonzero(usable)
    rows = frame if places is None else frame.iloc[places]
    schema, columns = contexts_of(rows, [target], drop, keep, trusted)
    table = Table(columns, labels.names, labels.codes[usable], places=places)
    notes = [f"{(~usable).sum():,} rows without a label are left out"] * (places is not None)
    return loaded(given, table, schema, notes, labels.values, trusted)


def load_rewards(
    source: Source, rewards: Sequence[str], drop: Collection[str], keep: Collection[str]
) -> Loaded:
    """A table with a column of rewards for each arm."""
    given = read(source, rewards[0], spare(rewards) + spare(drop), sparse=True)
    arms = find_columns(frame := plain(given), rewards, "data.rewards")
    values = read_arms_rewards(frame[arms])
    schema, columns = contexts_of(frame, arms, drop, keep)
    table = Table(columns, tuple(arms), np.nanargmax(values, axis=1), values)
    blank = float(np.isnan(values).mean())
    notes = [f"{blank:.1%} of the rewards are blank: those arms are not on offer"] * (blank > 0)
    return loaded(given, table, schema, notes)


def read(source: Source, known: str | None, others: int, sparse: bool = False) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    return files.read(Path(str(source)).expanduser(), known, others, sparse=sparse)


def spare(names: Collection[str]) -> int:
    """The most columns that these names could stand for."""
    return sum(MAX_ARMS if "*" in name else 1 for name in names)


def contexts_of(
    frame: pd.DataFrame,
    taken: list[str],
    drop: Collection[str],
    keep: Collection[str],
    trusted: bool = False,
) -> tuple[Schema, Columns]:
    dropped, kept = find_columns(frame, drop, "data.drop"), find_columns(frame, keep, "data.keep")
    return infer(frame.drop(columns=[*taken, *dropped]), kept, trusted)


def loaded(
    given: pd.DataFrame,
    table: Table,
    schema: Schema,
    notes: list[str],
    values: pd.Series | None = None,
    trusted: bool = False,
) -> Loaded:
    """`values` are the arms as the table's cells hold them, unless they are its columns' names."""
    arms = table.arms
    size = f"{len(table):,} rows, {len(schema.kinds):,} columns, {len(arms)} arms: {listed(arms)}"
    if values is not None and (words := [arm for arm in arms if arm.lower() in GAPS]):
        notes = [*notes, f"read as an arm, since only an empty cell is a gap: {listed(words)}"]
    if None in given.index.names and given.index.dtype.kind not in "iu":
        notes = [*notes, "an index without a name is not used"]
    if values is not None and "decimal" in given.attrs:
        values = typed(values)
    account = [size, *notes, *([] if trusted else kinds(schema))]
    return Loaded(table, schema, account, pd.Series(arms) if values is None else values)


def known_table(name: str, id: int, shape: tuple[int, int], drop: Collection[str]) -> pd.DataFrame:
    folders = [os.environ.get("BANDIT_BENCH_DATA"), _SHIPPED]
    paths = [Path(folder, f"{name}.parquet") for folder in folders if folder]
    path = next((path for path in paths if path.is_file()), None)
    frame = plain(files.read(path) if path else openml_cache.fetch(id, known_as=name))
    frame, (rows, columns) = frame.drop(columns=list(drop), errors="ignore"), shape
    if frame.shape != (rows, columns + 1):
        raise BenchError(
            f"{name} should have {rows:,} rows of {columns} features and a label, but this "
            f"copy has {len(frame):,} rows of {frame.shape[1]} columns. For another table, use "
            "data=file"
        )
    return frame


def kinds(schema: Schema) -> list[str]:
    """A line for each kind of column."""
    by_kind = defaultdict(list)
    for name, kind in schema.kinds.items():
        by_kind[kind].append(name)
    return [
        # A column that the policy is not shown is always named.
        f"{kind}: {', '.join(names) if kind.endswith(('not used', 'constant')) else listed(names)}"
        for kind, names in by_kind.items()
    ]


def listed(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(names[:30]) + (f" and {len(names) - 30:,} more" if len(names) > 30 else "")
