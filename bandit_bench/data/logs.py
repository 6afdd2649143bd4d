"""Reads a log: contexts, and the arm, the reward and the propensity of each decision."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bandit_bench.data import repeats
from bandit_bench.data.cells import Notation, as_numbers
from bandit_bench.data.frames import plain
from bandit_bench.data.load import Loaded, Source, contexts_of, listed, loaded, read, spare
from bandit_bench.data.names import find_column, find_columns, fold
from bandit_bench.data.outcomes import read_arms, read_offers, read_propensities, read_rewards
from bandit_bench.data.schema import Schema
from bandit_bench.data.table import Table
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array


@dataclass(frozen=True)
class Roles:
    """The columns that are not contexts, under the names of their settings."""

    action: str
    reward: str | None = None
    cost: str | None = None
    propensity: str | None = None
    eligible: str | None = None
    time: str | None = None


def load_log(
    source: Source,
    roles: Roles,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    aside: Collection[str] = (),
) -> Loaded:
    """Costs become negative rewards. Any column that is named in `aside` is no context."""
    named = {key: name for key, name in vars(roles).items() if name}
    given = read(source, roles.action, len(named) + len(aside) + spare(drop))
    frame = plain(given)
    names = {key: find_column(frame, name, f"data.{key}") for key, name in named.items()}
    if len(set(names.values())) < len(names):
        raise BenchError(f"{', '.join(f'data.{key}' for key in names)} must be different columns")

    labels = read_arms(frame[names["action"]], "action")
    goal = names["cost" if roles.cost else "reward"]
    rewards = read_rewards(frame[goal], usable := labels.codes >= 0) * (-1 if roles.cost else 1)
    usable &= ~np.isnan(rewards)
    if not usable.any():
        raise BenchError("no row has both an action and a reward")
    notes = [f"{'minimising' if roles.cost else 'maximising'} {goal}"]
    if skipped := int((~usable).sum()):
        notes.append(f"{skipped:,} rows without an action or a reward are left out")

    rows: Array | slice = slice(None) if usable.all() else np.flatnonzero(usable)
    if roles.time:
        rows = _oldest_first(frame[names["time"]], np.flatnonzero(usable))
    propensities = offers = None
    if roles.propensity:
        propensities = read_propensities(frame[names["propensity"]], usable)[rows]
    if roles.eligible:
        column = frame[names["eligible"]].iloc[rows]
        offers, unlogged = read_offers(column, labels.names, labels.codes[rows])
        notes += [f"eligible, but never logged and so not used: {listed(unlogged)}"] * bool(
            unlogged
        )

    taken = [*names.values(), *(name for name in frame if fold(name) in map(fold, aside))]
    schema, columns = contexts_of(frame.iloc[rows], taken, drop, keep)
    places = None if isinstance(rows, slice) else rows
    table = Table(
        columns, labels.names, labels.codes[rows], rewards[rows], propensities, offers, places
    )
    _refuse_consequences(table, schema, find_columns(frame, keep, "data.keep"))
    if (units := repeats.units(columns, table.labels, propensities)) is not None:
        notes.append(
            f"{len(units) - units.max() - 1:,} rows repeat another's context and arm, far more "
            "than chance gives, so each set of them counts as one record"
        )
    result = loaded(given, replace(table, units=units), schema, notes, labels.values)
    return replace(result, frame=frame)


def _oldest_first(column: pd.Series, rows: Array) -> Array:
    found = as_numbers(column.iloc[rows], Notation(mark=column.attrs.get("decimal")))
    if not found or np.isnan(found[0]).any():
        row = rows[np.isnan(found[0]).argmax() if found else 0]
        raise BenchError(
            f"the time column {column.name!r} must hold dates or numbers, but data row {row + 1} "
            f"has {str(column.iloc[row])!r}"
        )
    return np.take(rows, np.argsort(found[0], kind="stable"))


def _refuse_consequences(log: Table, schema: Schema, kept: Collection[str]) -> None:
    """A column that the action determines would let a model tell the reward without the arm."""
    names = [*schema.numeric, *schema.categorical]
    count = min(len(log), 20_000, 2**22 // max(1, len(names)))
    rows = np.sort(np.random.default_rng(0).choice(len(log), count, replace=False))
    sample, arms = log.columns.take(rows), log.labels[rows]
    cells = pd.DataFrame(np.hstack([sample.numbers, sample.codes], dtype=float)).fillna(-1e300)

    def unusual(usual: Array) -> Array:
        return np.asarray((~np.isclose(cells, usual, rtol=1e-9, atol=0)).sum(axis=0))

    overall = unusual(cells.median().to_numpy())
    within = unusual(cells.groupby(arms).transform("median").to_numpy())
    determined = (within <= 0.02 * overall) & (overall >= 10) & (count >= 3 * len(log.arms))
    suspects = [name for name, so in zip(names, determined, strict=True) if so]
    if suspects := [name for name in suspects if name not in kept]:
        raise BenchError(
            f"the action determines the column {listed([repr(name) for name in suspects])}, so it "
            "was not known when the arm was chosen. If it describes the arm, move it to "
            "data.items. Leave it out with data.drop, or if it was known, name it in data.keep"
        )
