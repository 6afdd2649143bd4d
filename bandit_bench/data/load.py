"""From the `data` settings to a table, with an account of what was read."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_bench.config.settings import MAX_ARMS, Data
from bandit_bench.data import files, openml_cache
from bandit_bench.data.cells import as_labels, as_numbers, find_column
from bandit_bench.data.schema import Schema, infer
from bandit_bench.data.table import Table
from bandit_bench.errors import BenchError
from bandit_bench.problem import Array

_SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class Loaded:
    table: Table
    schema: Schema
    account: list[str]  # lines for the user


def load(data: Data) -> Loaded:
    frame = _frame(data)
    if frame.columns.has_duplicates:
        raise BenchError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    known = data.kind == "known"
    key = "action" if data.kind == "log" else "label"
    wanted = getattr(data, key)
    target = find_column(frame, wanted, f"data.{key}") if wanted else frame.columns[-1]
    if known:
        frame = _checked_shape(frame.drop(columns=list(data.drop), errors="ignore"), data)
    labels, arms = _arms(frame[target], key)

    usable, taken = labels >= 0, [target]
    rewards = propensities = None
    if data.reward:
        taken.append(find_column(frame, data.reward, "data.reward"))
        rewards = _outcome(frame[taken[-1]], "reward")
        usable &= ~np.isnan(rewards)
    if data.propensity:
        taken.append(find_column(frame, data.propensity, "data.propensity"))
        propensities = _propensities(frame[taken[-1]], usable)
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
        arms,
        labels[usable],
        None if rewards is None else rewards[usable],
        None if propensities is None else propensities[usable],
    )
    account = [
        f"{len(table):,} rows, {len(schema.kinds):,} columns, {len(arms)} arms: {_list(arms)}"
    ]
    if skipped := int((~usable).sum()):
        lacking = "an action or a reward" if data.kind == "log" else "a label"
        account.append(f"{skipped:,} rows without {lacking} are left out")
    return Loaded(table, schema, account + ([] if known else _kinds(schema)))


def _frame(data: Data) -> pd.DataFrame:
    if data.frame is not None:
        return data.frame.rename(columns=str).reset_index(drop=True)
    if data.path is not None:
        return files.read(Path(data.path).expanduser(), data.label or data.action)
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


def _arms(column: pd.Series, key: str) -> tuple[Array, tuple[str, ...]]:
    labels, arms, numeric = as_labels(column)
    subject, labelled = f"the {key} column {column.name!r}", int((labels >= 0).sum())
    if len(arms) < 2:
        found = f"only one value, {arms[0]!r}" if arms else "no values"
        raise BenchError(f"{subject} has {found}: a bandit needs at least two arms")
    fractions = numeric and any("." in arm or "e" in arm for arm in arms)
    sparse = labelled < (5 if numeric else 2) * len(arms)
    if len(arms) > (10 if fractions else 20) and (fractions or sparse):
        looks = "continuous" if numeric else "like an ID or free text"
        raise BenchError(
            f"{subject} looks {looks} ({len(arms):,} different values in {labelled:,} rows): "
            "it must hold classes"
        )
    if len(arms) > MAX_ARMS:
        raise BenchError(f"{subject} has {len(arms):,} values; the limit is {MAX_ARMS:,} arms")
    return labels, arms


def _outcome(column: pd.Series, key: str) -> Array:
    values = as_numbers(column)
    if values is None:
        words = column.astype("str").str.strip().str.lower()
        words = words.replace({"true": "1", "yes": "1", "false": "0", "no": "0"})
        values = as_numbers(words)
    if values is None:
        raise BenchError(f"the {key} column {column.name!r} must hold numbers, or true and false")
    return values.astype(np.float64)


def _propensities(column: pd.Series, usable: Array) -> Array:
    values = _outcome(column, "propensity")
    bad = np.flatnonzero(usable & ~((values > 0) & (values <= 1)))
    if len(bad):
        raise BenchError(
            f"the propensity column {column.name!r} must be above 0 and at most 1, but data row "
            f"{bad[0] + 1} has {str(column.iloc[bad[0]])!r} ({len(bad):,} such rows)"
        )
    return values


def _kinds(schema: Schema) -> list[str]:
    by_kind = defaultdict(list)
    for name, kind in schema.kinds.items():
        by_kind[kind].append(name)
    return [f"{kind}: {_list(names)}" for kind, names in by_kind.items()]


def _list(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(names[:30]) + (f" and {len(names) - 30:,} more" if len(names) > 30 else "")
