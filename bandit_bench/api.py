"""The Python interface. Each function takes the command line's settings, in any of three forms:

    run("algo=linucb", "algo.alpha=0.1,1")        words, which may sweep
    run(algo="linucb", **{"algo.alpha": 0.1})     keywords
    run(algo={"name": "linucb", "alpha": 0.1})    a dict for a group

`algo` may also be a class. `data` may be a simulator's class, or a DataFrame with `label`, with
`rewards`, or with `action` and `reward`.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench import console
from bandit_bench.commands import carry_out
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Sweep, parse
from bandit_bench.config.plan import plain_plan, tuning_plan
from bandit_bench.data.encoding import Encoder
from bandit_bench.data.schema import Schema
from bandit_bench.errors import BenchError as BenchError
from bandit_bench.execution.jobs import JobMaker
from bandit_bench.execution.runs import perform
from bandit_bench.execution.store import Run
from bandit_bench.interface import Array
from bandit_bench.limits import MAX_ROUNDS
from bandit_bench.report import folder, rounds, tables
from bandit_bench.report.groups import arrange
from bandit_bench.worlds.tables import TableWorld

_COLUMNS = ("label", "action", "reward", "propensity", "eligible", "rewards", "items")


def run(*words: str, **settings: Any) -> pd.DataFrame:
    """Plays an online algorithm, stores and reports the runs, and returns a row for each."""
    library, sweep = _begin(words, settings)
    return _summary(carry_out(plain_plan(library, "online", sweep), library, "bandit_bench.run"))


def offline(*words: str, **settings: Any) -> pd.DataFrame:
    """The same for learning from a log."""
    library, sweep = _begin(words, settings)
    return _summary(
        carry_out(plain_plan(library, "offline", sweep), library, "bandit_bench.offline")
    )


def tune(*words: str, **settings: Any) -> pd.DataFrame:
    """Chooses among the values in words such as "algo.alpha=0.1,1", and runs the winner."""
    library, sweep = _begin(words, settings)
    return _summary(carry_out(tuning_plan(library, sweep), library, "bandit_bench.tune"))


def load_results(directory: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each run stored in a folder, with the columns of summary.csv."""
    return _summary(folder.load(Path(directory)))


def load_rounds(directory: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each round of the online runs in a folder, with that run's settings."""
    return rounds.rounds(folder.load(Path(directory), thinned=False))


@dataclass(frozen=True)
class LearnedPolicy:
    arms: tuple[str, ...]  # under the log's own labels
    estimates: dict[str, Any]  # on held-out rows: the value, its interval, and the rest
    _policy: Any = field(repr=False)
    _schema: Schema = field(repr=False)
    _encoder: Encoder = field(repr=False)
    _values: pd.Series = field(repr=False)  # each arm as the log holds it, with its type

    def select(self, rows: pd.DataFrame) -> pd.Series:
        """An arm for each row. The rows need the log's context columns; others are ignored."""
        chosen = self._policy.act(self._contexts(rows)) if len(rows) else np.zeros(0, int)
        return self._values.iloc[chosen].set_axis(rows.index).rename("arm")

    def scores(self, rows: pd.DataFrame) -> pd.DataFrame:
        """What the arms are ranked by, with a column for each."""
        return self._by_arm(self._policy.scores, rows)

    def probabilities(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The chance that `select` takes each arm."""
        return self._by_arm(self._policy.probabilities, rows)

    def _contexts(self, rows: pd.DataFrame) -> Array:
        return self._encoder(self._schema.columns(rows), np.arange(len(rows)))

    def _by_arm(self, answer: Callable[[Array], Array], rows: pd.DataFrame) -> pd.DataFrame:
        values = answer(self._contexts(rows)) if len(rows) else None
        return pd.DataFrame(values, rows.index, pd.Index(self._values, name="arm"), float)


def learn(*words: str, **settings: Any) -> LearnedPolicy:
    """Learns from a log as `offline` does for its first seed, and returns the policy.

    Unless `rounds` is given, it learns from every row that is not held out. Nothing is stored.
    """
    library, sweep = _begin(words, settings)
    (first, *others) = plain_plan(library, "offline", {"rounds": [MAX_ROUNDS]} | sweep).jobs
    if others or not isinstance(first.world, TableWorld):
        raise BenchError("learn takes one setting, on a log or a table")
    job = (maker := JobMaker({})).job(first)
    world = job.settings.world
    assert isinstance(world, TableWorld)
    policy, (measures, _) = perform(job.settings, job.headers[0].seed)
    loaded = first.world.loaded(maker.cache)
    return LearnedPolicy(
        loaded.table.arms, measures, policy, loaded.schema, world.encoder, loaded.arm_values
    )


def _summary(runs: list[Run]) -> pd.DataFrame:
    return tables.summary(arrange(runs))


def _begin(words: tuple[str, ...], settings: dict[str, Any]) -> tuple[Library, Sweep]:
    console.speak(settings.pop("quiet", False))
    library = Library(settings.pop("config_dir", None))

    choices: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping) and key in ("algo", "data", "behaviour"):
            choices |= {key if name == "name" else f"{key}.{name}": v for name, v in value.items()}
        else:
            choices[f"data.{key}" if key in _COLUMNS else key] = value
    if callable(choices.get("algo")):
        choices["algo._target_"] = choices.pop("algo")
    elif "algo._target_" in choices and choices.get("algo", "custom") not in library.files("algo"):
        choices["algo.name"] = choices.pop("algo")
    if callable(choices.get("data")):
        choices["data._target_"] = choices.pop("data")
    if isinstance(choices.get("data"), pd.DataFrame):
        choices["data.frame"] = choices.pop("data")
    sweep = parse(words, multirun=True) | {key: [_plain(value)] for key, value in choices.items()}
    if sweep.keys() & {"data.frame", "data.path"} and "data._target_" not in sweep:
        kind = "log" if "data.action" in sweep else "rewards" if "data.rewards" in sweep else "file"
        sweep.setdefault("data", [kind])
    return library, sweep


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, pd.Index):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    return value.item() if isinstance(value, np.generic) else value
