"""From a file or a DataFrame to a table, with an account of what was read."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_bench.data import files, openml_cache
from bandit_bench.data.encoding import looks_like_images
from bandit_bench.data.frames import plain
from bandit_bench.data.names import find_column, typed
from bandit_bench.data.outcomes import read_arms, read_propensities, read_rewards
from bandit_bench.data.schema import Schema, infer
from bandit_bench.data.table import Table
from bandit_bench.data.text import GAPS
from bandit_bench.errors import BenchError

_SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class Loaded:
    table: Table
    schema: Schema
    account: list[str]  # lines for the user
    arm_values: pd.Series  # each arm as the table itself holds it, with its type

    @cached_property
    def checksum(self) -> str:
        return self.table.checksum()

    @cached_property
    def has_images(self) -> bool:
        return looks_like_images(self.table.columns)


def load(
    source: pd.DataFrame | str | None,
    label: str | None,
    reward: str | None = None,
    propensity: str | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    trusted: bool = False,
) -> Loaded:
    """With a `reward`, it is a log, and `label` is its action. Without a `label`, that is the last
    column. A `trusted` table is known to have no ID."""
    given = source
    if not isinstance(given, pd.DataFrame):
        spare = 1 + bool(reward) + bool(propensity) + len(drop)
        given = files.read(Path(str(source)).expanduser(), label, spare)
    frame, key = plain(given), "action" if reward else "label"
    target = find_column(frame, label, f"data.{key}") if label else frame.columns[-1]
    labels = read_arms(frame[target], key)

    usable, taken = labels.codes >= 0, [target]
    rewards = propensities = None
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

    dropped = [find_column(frame, name, "data.drop") for name in drop]
    keep = [find_column(frame, name, "data.keep") for name in keep]
    contexts = frame.drop(columns=taken + dropped)
    schema, columns = infer(contexts if usable.all() else contexts[usable], keep, trusted)
    table = Table(
        columns,
        labels.names,
        labels.codes[usable],
        None if rewards is None else rewards[usable],
        None if propensities is None else propensities[usable],
    )
    arms = table.arms
    account = [
        f"{len(table):,} rows, {len(schema.kinds):,} columns, {len(arms)} arms: {_list(arms)}"
    ]
    if skipped := int((~usable).sum()):
        lacking = "an action or a reward" if reward else "a label"
        account.append(f"{skipped:,} rows without {lacking} are left out")
    if words := [arm for arm in arms if arm.lower() in GAPS]:
        account.append(f"read as an arm, since only an empty cell is a gap: {_list(words)}")
    if None in given.index.names and given.index.dtype.kind not in "iu":
        account.append("an index without a name is not used")
    values = typed(labels.values) if "decimal" in frame.attrs else labels.values
    return Loaded(table, schema, account + ([] if trusted else _kinds(schema)), values)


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


def _kinds(schema: Schema) -> list[str]:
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
