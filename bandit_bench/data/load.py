"""From a file or a DataFrame to a table, with an account of what was read."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from bandit_bench.data import files, openml_cache
from bandit_bench.data.frames import plain
from bandit_bench.data.names import find_column, find_columns, typed
from bandit_bench.data.outcomes import (
    read_arms,
    read_arms_rewards,
    read_offers,
    read_propensities,
    read_rewards,
)
from bandit_bench.data.schema import Schema, infer
from bandit_bench.data.table import Columns, Table
from bandit_bench.data.text import GAPS
from bandit_bench.errors import BenchError
from bandit_bench.limits import MAX_ARMS

_SHIPPED = Path(__file__).parent / "shipped"
Source: TypeAlias = pd.DataFrame | str | None


@dataclass(frozen=True)
class Loaded:
    table: Table
    schema: Schema
    account: list[str]  # lines for the user
    arm_values: pd.Series  # each arm as the table itself holds it, with its type

    @cached_property
    def checksum(self) -> str:
        return self.table.checksum()


def load(
    source: Source,
    label: str | None,
    reward: str | None = None,
    propensity: str | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    trusted: bool = False,
    eligible: str | None = None,
) -> Loaded:
    """With a `reward`, it is a log, and `label` is its action. Without a `label`, that is the last
    column. A `trusted` table is known to have no ID."""
    given = _read(source, label, 1 + sum(map(bool, (reward, propensity, eligible))) + _spare(drop))
    frame, key = plain(given), "action" if reward else "label"
    target = find_column(frame, label, f"data.{key}") if label else frame.columns[-1]
    labels = read_arms(frame[target], key)

    usable, taken, notes = labels.codes >= 0, [target], []
    rewards = propensities = offers = None
    if reward:
        taken.append(find_column(frame, reward, "data.reward"))
        rewards = read_rewards(frame[taken[-1]], usable)
        usable &= ~np.isnan(rewards)
    if propensity:
        taken.append(find_column(frame, propensity, "data.propensity"))
        propensities = read_propensities(frame[taken[-1]], usable)
    if len(set(taken)) < len(taken):
        raise BenchError("data.action, data.reward and data.propensity must be different columns")
    if not usable.any():
        raise BenchError("no row has both an action and a reward")
    if eligible:
        taken.append(find_column(frame, eligible, "data.eligible"))
        offers, unlogged = read_offers(frame[taken[-1]], labels, usable)
        notes += [f"eligible, but never logged and so not used: {_list(unlogged)}"] * bool(unlogged)

    schema, columns = _contexts(
        frame if usable.all() else frame[usable], taken, drop, keep, trusted
    )
    table = Table(
        columns,
        labels.names,
        labels.codes[usable],
        None if rewards is None else rewards[usable],
        None if propensities is None else propensities[usable],
        offers,
        None if usable.all() else np.flatnonzero(usable),
    )
    if skipped := int((~usable).sum()):
        lacking = "an action or a reward" if reward else "a label"
        notes.append(f"{skipped:,} rows without {lacking} are left out")
    if words := [arm for arm in table.arms if arm.lower() in GAPS]:
        notes.append(f"read as an arm, since only an empty cell is a gap: {_list(words)}")
    values = typed(labels.values) if "decimal" in frame.attrs else labels.values
    return Loaded(table, schema, _account(given, table, schema, notes, trusted), values)


def load_rewards(
    source: Source, rewards: Sequence[str], drop: Collection[str], keep: Collection[str]
) -> Loaded:
    """A table with a column of rewards for each arm."""
    given = _read(source, rewards[0], _spare(rewards) + _spare(drop), sparse=True)
    arms = find_columns(frame := plain(given), rewards, "data.rewards")
    values = read_arms_rewards(frame[arms])
    schema, columns = _contexts(frame, arms, drop, keep, False)
    table = Table(columns, tuple(arms), np.nanargmax(values, axis=1), values)
    blank = float(np.isnan(values).mean())
    notes = [f"{blank:.1%} of the rewards are blank: those arms are not on offer"] * (blank > 0)
    return Loaded(table, schema, _account(given, table, schema, notes, False), pd.Series(arms))


def _read(source: Source, known: str | None, spare: int, sparse: bool = False) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    return files.read(Path(str(source)).expanduser(), known, spare, sparse=sparse)


def _spare(names: Collection[str]) -> int:
    """The most columns that these names could stand for."""
    return sum(MAX_ARMS if "*" in name else 1 for name in names)


def _contexts(
    frame: pd.DataFrame,
    taken: list[str],
    drop: Collection[str],
    keep: Collection[str],
    trusted: bool,
) -> tuple[Schema, Columns]:
    dropped, kept = find_columns(frame, drop, "data.drop"), find_columns(frame, keep, "data.keep")
    return infer(frame.drop(columns=taken + dropped), kept, trusted)


def _account(
    given: pd.DataFrame, table: Table, schema: Schema, notes: list[str], trusted: bool
) -> list[str]:
    arms = table.arms
    size = f"{len(table):,} rows, {len(schema.kinds):,} columns, {len(arms)} arms: {_list(arms)}"
    unnamed = None in given.index.names and given.index.dtype.kind not in "iu"
    notes = notes + ["an index without a name is not used"] * unnamed
    return [size, *notes, *([] if trusted else kinds(schema))]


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
        f"{kind}: {', '.join(names) if kind.endswith(('not used', 'constant')) else _list(names)}"
        for kind, names in by_kind.items()
    ]


def _list(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(names[:30]) + (f" and {len(names) - 30:,} more" if len(names) > 30 else "")
