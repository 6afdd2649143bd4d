"""A policy that answers for rows as the user's log had them, and under its own labels."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench import machine
from bandit_bench.data.encoding import Encoder
from bandit_bench.data.frames import plain
from bandit_bench.data.names import find_column, places_of
from bandit_bench.data.outcomes import offered_by, read_offers
from bandit_bench.data.schema import Schema
from bandit_bench.data.table import Columns
from bandit_bench.decisions import policy_file
from bandit_bench.decisions.seen import Seen, record_hashes
from bandit_bench.errors import BenchError
from bandit_bench.evaluation.nuisance import chunks
from bandit_bench.interface import Array, Records
from bandit_bench.saving import Saved

type Rows = pd.DataFrame | pd.Series | Mapping[str, Any]


class LearnedPolicy(Saved):
    """A DataFrame is many rows, and a Series or a dict is one. Rows need the log's context columns,
    and its `eligible` one if it had that. Others are ignored."""

    _saved = "arms estimates _schema _encoder _labels _dtype _eligible _sign _log _updates"

    def __init__(
        self,
        policy: Any,
        estimates: dict[str, Any],
        schema: Schema,
        encoder: Encoder,
        arms: tuple[str, ...],
        values: pd.Series,
        eligible: str | None,
        costs: bool,
        log: Seen,
    ) -> None:
        self.arms = arms  # under the log's own labels
        self.estimates = estimates  # on held-out rows: the value, its interval, and the rest
        self._policy, self._schema, self._encoder = policy, schema, encoder
        self._values, self._dtype = pd.Index(values, name="arm"), str(values.dtype)
        self._labels = [x if isinstance(x, int | float | str) else str(x) for x in values.tolist()]
        self._eligible, self._sign = eligible, -1 if costs else 1
        self._log, self._updates = log, Seen()

    def __repr__(self) -> str:
        return f"LearnedPolicy(arms={self.arms}, estimates={self.estimates})"

    def select(self, rows: Rows) -> Any:
        """An arm for a row, or a Series of them for many."""
        arms = self._answers(self._policy.act, rows, np.zeros(0, int))
        if not isinstance(rows, pd.DataFrame):
            return self._values[arms[:1]].tolist()[0]
        return pd.Series(self._values.take(arms), rows.index, name="arm")

    def scores(self, rows: Rows) -> Any:
        """What the arms are ranked by. If the log had costs, so are these, and the lowest wins."""
        return self._by_arm(lambda x, _: self._sign * self._policy.scores(x), rows)

    def probabilities(self, rows: Rows) -> Any:
        """The chance that `select` takes each arm."""
        return self._by_arm(self._policy.probabilities, rows)

    def update(self, rows: Rows, arms: Any, rewards: Any, propensities: Any = None) -> None:
        """Learns from more decisions, whoever made them. If the log had costs, these are costs."""
        columns, offered = self._read(rows)
        count = len(columns)
        given = [arms] * count if pd.api.types.is_scalar(arms) else _in_order(arms, rows, "arms")
        if (taken := places_of(given, self.arms)).min(initial=0) < 0:
            raise BenchError(f"{given[taken.argmin()]!r} is not one of the arms {self.arms[:30]}")
        rewards = self._sign * _numbers(rewards, rows, count, "rewards")
        chances = np.full(count, np.nan)
        if propensities is not None:
            chances = _numbers(propensities, rows, count, "propensities")
            if not ((chances > 0) & (chances <= 1)).all():
                raise BenchError("propensities must be above 0 and at most 1")
        contexts = self._encoder(columns, np.arange(count))
        with machine.one_thread():  # on these small matrices, more threads only wait for each other
            self._policy.learn(Records(contexts, taken, rewards, chances, offered=offered))
        self._updates.add(record_hashes(columns, taken, rewards))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one file, whole or not at all. It replaces only another saved policy."""
        policy_file.write(Path(path).expanduser(), self._policy, self)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> LearnedPolicy:
        learned = object.__new__(cls)
        learned._policy = policy_file.read(Path(path).expanduser(), learned)
        learned._values = pd.Index(pd.Series(learned._labels).astype(learned._dtype), name="arm")
        return learned

    def trained_on(self, rows: pd.DataFrame, arms: Array, rewards: Array) -> Array:
        """Booleans for a log's records. `arms` are places among its own, and costs are negated."""
        hashes = record_hashes(self._schema.columns(rows), arms, rewards)
        return np.asarray(self._log.among(hashes) | self._updates.among(hashes))

    def _by_arm(self, answer: Callable[[Array, Array | None], Array], rows: Rows) -> Any:
        values = self._answers(answer, rows, np.zeros((0, len(self.arms))))
        if isinstance(rows, pd.DataFrame):
            return pd.DataFrame(values, rows.index, self._values, float)
        return pd.Series(values[0], self._values, float)

    def _answers(
        self, answer: Callable[[Array, Array | None], Array], rows: Rows, nothing: Array
    ) -> Array:
        return np.concatenate([nothing, *(answer(*part) for part in self._encoded(rows))])

    def _encoded(self, rows: Rows) -> Iterator[tuple[Array, Array | None]]:
        columns, offered = self._read(rows)
        for part in chunks(np.arange(len(columns))):
            yield self._encoder(columns, part), None if offered is None else offered[part]

    def _read(self, rows: Rows) -> tuple[Columns, Array | None]:
        eligible = self._eligible
        if isinstance(rows, pd.DataFrame):
            if len(rows) == 1 and rows.index.name is None and rows.columns.is_unique:
                return self._read(dict(zip(rows.columns, rows.to_numpy(object)[0], strict=True)))
            if eligible is None:
                return self._schema.columns(rows), None
            frame = plain(rows)
            offers = read_offers(frame[find_column(frame, eligible, "data.eligible")], self.arms)[0]
            return self._schema.columns(rows), offers[:]
        if not isinstance(rows, pd.Series | Mapping):
            raise BenchError(
                f"rows must be a DataFrame, a Series or a dict, not {type(rows).__name__}"
            )
        cells = rows.to_dict() if isinstance(rows, pd.Series) else rows
        if eligible is None:
            return self._schema.row(cells), None
        if eligible not in cells:
            eligible = find_column(plain(pd.DataFrame([cells])), eligible, "data.eligible")
        if not (offered := offered_by(cells[eligible], self.arms)[0]).any():
            raise BenchError(f"{eligible!r} does not list any arm: it has {cells[eligible]!r}")
        return self._schema.row(cells), offered[None]


def _in_order(values: Any, rows: Rows, what: str) -> list[Any]:
    """One for each row. A Series with the rows' labels in another order is matched by them."""
    count = len(rows) if isinstance(rows, pd.DataFrame) else 1
    values = aligned(values, rows.index) if isinstance(rows, pd.DataFrame) else values
    if len(values := list(values)) != count:
        raise BenchError(f"there are {count:,} rows and {len(values):,} {what}")
    return values  # type: ignore[no-any-return]


def aligned(values: Any, index: pd.Index) -> Any:
    if not isinstance(values, pd.Series | pd.DataFrame) or values.index.equals(index):
        return values
    same = len(values) == len(index) and index.is_unique and values.index.is_unique
    return values.reindex(index) if same and index.isin(values.index).all() else values


def _numbers(values: Any, rows: Rows, count: int, what: str) -> Array:
    given = [values] * count if pd.api.types.is_scalar(values) else _in_order(values, rows, what)
    try:
        numbers = np.array(given, np.float64)
    except TypeError, ValueError:
        numbers = np.array([np.nan])
    if not np.isfinite(numbers).all():
        raise BenchError(f"{what} must be finite numbers")
    return numbers
