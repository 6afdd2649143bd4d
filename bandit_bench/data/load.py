"""From the `data` settings to a table, with an account of what was read."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_bench.config.settings import Data
from bandit_bench.data import files, openml_cache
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


def load(data: Data) -> Loaded:
    given = _frame(data)
    frame = plain(given)
    known = data.kind == "known"
    key = "action" if data.kind == "log" else "label"
    wanted = getattr(data, key)
    target = find_column(frame, wanted, f"data.{key}") if wanted else frame.columns[-1]
    if known:
        frame = _checked_shape(frame.drop(columns=list(data.drop), errors="ignore"), data)
    labels = read_arms(frame[target], key)

    usable, taken = labels.codes >= 0, [target]
    rewards = propensities = None
    if data.reward:
        taken.append(find_column(frame, data.reward, "data.reward"))
        rewards = read_rewards(frame[taken[-1]], usable)
        usable &= ~np.isnan(rewards)
    if data.propensity:
        taken.append(find_column(frame, data.propensity, "data.propensity"))
        propensities = read_propensities(frame[taken[-1]], usable)
    if len(set(taken)) < len(taken):
        raise BenchError("data.action, data.reward and data.propensity must be different columns")
    if not usable.any():
        raise BenchError("no row has both an action and a reward")

    dropped = [] if known else [find_column(frame, name, "data.drop") for name in data.drop]
    keep = [find_column(frame, name, "data.keep") for name in data.keep]
    contexts = frame.drop(columns=taken + dropped)
    schema, columns = infer(contexts if usable.all() else contexts[usable], keep, trusted=known)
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
        lacking = "an action or a reward" if data.kind == "log" else "a label"
        account.append(f"{skipped:,} rows without {lacking} are left out")
    if words := [arm for arm in arms if arm.lower() in GAPS]:
        account.append(f"read as an arm, since only an empty cell is a gap: {_list(words)}")
    if None in given.index.names and given.index.dtype.kind not in "iu":
        account.append("an index without a name is not used")
    values = typed(labels.values) if "decimal" in frame.attrs else labels.values
    return Loaded(table, schema, account + ([] if known else _kinds(schema)), values)


def _frame(data: Data) -> pd.DataFrame:
    if data.frame is not None:
        return data.frame
    if data.path is not None:
        spare = 1 + bool(data.reward) + bool(data.propensity) + len(data.drop)
        return files.read(Path(data.path).expanduser(), data.label or data.action, spare)
    if data.kind == "known":
        folders = [os.environ.get("BANDIT_BENCH_DATA"), _SHIPPED]
        for path in (Path(folder, f"{data.name}.parquet") for folder in folders if folder):
            if path.is_file():
                return files.read(path)
    return openml_cache.fetch(data)


def _checked_shape(frame: pd.DataFrame, data: Data) -> pd.DataFrame:
    assert data.shape
    rows, columns = data.shape
    if frame.shape != (rows, columns + 1):
        raise BenchError(
            f"{data.name} should have {rows:,} rows of {columns} features and a label, but this "
            f"copy has {len(frame):,} rows of {frame.shape[1]} columns. For another table, use "
            "data=file"
        )
    return frame.iloc[: data.first_rows]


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
