"""What `evaluate` may be given: a function of the log's columns, a learned policy, or a column."""

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench.data.cells import Notation, as_numbers
from bandit_bench.data.load import Loaded, listed
from bandit_bench.data.names import find_column, fold, places_of, typed
from bandit_bench.decisions.learned import LearnedPolicy, aligned
from bandit_bench.errors import BenchError, unknown
from bandit_bench.evaluation.judge import Candidate
from bandit_bench.interface import Array
from bandit_bench.user_code import locate, seeded_globals, their_traceback
from bandit_bench.worlds.logs import Log

_EXACT = 50_000  # rows; on more, a learned policy's own draws stand for its chances


def named(policies: Any) -> dict[str, Any]:
    if isinstance(policies, Mapping):
        return {str(name): policy for name, policy in policies.items()}
    found: dict[str, Any] = {}
    for policy in policies if isinstance(policies, list | tuple) else [policies]:
        name = (
            "learned" if isinstance(policy, LearnedPolicy) else getattr(policy, "__name__", policy)
        )
        name = os.fspath(name) if isinstance(name, str | os.PathLike) else type(policy).__name__
        found[f"{name} ({len(found) + 1})" if name in found else name] = policy
    return found


class Candidates:
    """Turns each into its choices on the usable rows of a log."""

    def __init__(self, log: Log, loaded: Loaded) -> None:
        assert loaded.frame is not None
        self._log, self._loaded, places = log, loaded, loaded.table.places
        self._frame = loaded.frame if places is None else loaded.frame.iloc[places]

    def of(self, name: str, policy: Any) -> Candidate:
        policy = self._located(policy) if isinstance(policy, str | os.PathLike) else policy
        if isinstance(policy, LearnedPolicy):
            return self._learned(name, policy)
        if callable(policy):
            try:
                with seeded_globals(0):
                    policy = policy(self._contexts())
            except (Exception, SystemExit) as error:
                raise BenchError(f"{name} failed:\n{their_traceback(error)}") from None
        elif not isinstance(policy, pd.Series):
            raise BenchError(
                f"cannot evaluate a {type(policy).__name__}: give a function, a learned policy, "
                "its file, or the name of a column"
            )
        return self._chosen(name, aligned(policy, self._frame.index))

    def _located(self, given: str | os.PathLike[str]) -> Any:
        text, frame = os.fspath(given), self._frame
        is_column = isinstance(given, str) and fold(text) in map(fold, frame.columns)
        if is_column and Path(text).is_file():
            raise BenchError(f"{text!r} is both a column and a file: write ./{text} for the file")
        if is_column:
            return frame[find_column(frame, text, "policy")]
        dotted = "." in text and all(map(str.isidentifier, text.split(".")))
        if Path(text).expanduser().exists() or not isinstance(given, str) or "/" in text:
            return LearnedPolicy.load(text)
        if not dotted:
            raise unknown("column, file or module.function for policy:", text, frame.columns)
        try:
            return locate(text, "policy")
        except BenchError as error:
            raise BenchError(f"{error}\nNor is {text!r} a file, or a column of the log") from None

    def _contexts(self) -> pd.DataFrame:
        """All that was known before the choice. Cells of text get the types that they spell."""
        log, frame, schema = self._log, self._frame, self._loaded.schema
        eligible, time = (
            x and find_column(frame, x, "the column") for x in (log.eligible, log.time)
        )
        rows = frame[
            [n for n in frame if n in schema.kinds or n in schema.lists or n in (eligible, time)]
        ]
        if "decimal" not in frame.attrs:
            return rows
        for name in rows.columns.difference([*schema.lists]):
            rows[name] = _as_spelled(rows[name], schema.numeric.get(name), name == time)
        return rows

    def _learned(self, name: str, policy: LearnedPolicy) -> Candidate:
        table, frame = self._log.table, self._frame
        theirs = places_of(table.arms, policy.arms)[table.labels]
        counted = np.flatnonzero(~policy.trained_on(frame, theirs, np.asarray(table.rewards)))
        if not len(counted):
            raise BenchError(f"{name} was trained on every row of this log: evaluate it on others")
        answer = policy.probabilities if len(frame) <= _EXACT else copy.deepcopy(policy).select
        chosen = self._chosen(name, answer(frame))
        return Candidate(chosen.arms, chosen.chances, counted)

    def _chosen(self, name: str, answer: Any) -> Candidate:
        rows = len(self._frame)
        if pd.api.types.is_scalar(answer) and answer is not None:
            return Candidate.taking(np.full(rows, self._places(name, [answer])[0]))
        tabular = isinstance(answer, pd.DataFrame)
        if not tabular and np.ndim(answer) != 1:
            raise BenchError(
                f"{name} returned {answer!r:.60}; it must return an arm for each row, or a "
                "DataFrame of chances with a column for each arm"
            )
        if len(answer) != rows:
            raise BenchError(f"{name} gave {len(answer):,} answers for {rows:,} rows")
        if tabular:
            return self._drawn(name, answer)
        codes, labels = pd.factorize(pd.Series(answer))
        if codes.min() < 0:
            raise BenchError(
                f"{name} has no arm for data row {self._frame.index[codes.argmin()] + 1}"
            )
        return Candidate.taking(self._places(name, labels)[codes])

    def _drawn(self, name: str, answer: pd.DataFrame) -> Candidate:
        try:
            chances = answer.to_numpy(np.float64)
        except TypeError, ValueError:
            raise BenchError(f"{name}'s chances must be numbers") from None
        totals = chances.sum(axis=1)
        if len(bad := np.flatnonzero(~((np.abs(totals - 1) < 2e-3) & (chances.min(axis=1) >= 0)))):
            raise BenchError(
                f"{name}'s chances must be 0 or more and add up to 1, but data row "
                f"{self._frame.index[bad[0]] + 1} has {chances[bad[0]][:10].tolist()}"
            )
        used = chances.any(axis=0)
        arms = self._places(name, answer.columns[used])
        chances = chances[:, used] / totals[:, None]
        return Candidate(np.broadcast_to(arms, chances.shape), chances)

    def _places(self, name: str, labels: Any) -> Array:
        arms, own = self._log.table.arms, self._loaded.arm_values
        places = places_of(labels, arms)
        places = np.where(places < 0, places_of(labels, map(str, own)), places)
        if places.min() < 0:
            raise BenchError(
                f"{name} takes the arm {[*labels][places.argmin()]!r}, which the log never does. "
                f"Its arms are {listed(arms)}"
            )
        return places


def _as_spelled(column: pd.Series, notation: Notation | None, is_time: bool) -> pd.Series:
    if notation is None and not is_time:
        codes, words = pd.factorize(column)
        values = typed(pd.Series(words)) if len(words) else pd.Series(words)
        return values.reindex(codes).set_axis(column.index)
    found = as_numbers(column, notation or Notation(mark=column.attrs.get("decimal")))
    assert found is not None
    numbers = pd.Series(found[0], column.index)
    if found[1].kind == "dates":
        return pd.to_datetime(numbers, unit="s")
    whole = (numbers == numbers.round()).all() and numbers.abs().max() < 2**53
    return numbers.astype(np.int64) if whole else numbers
