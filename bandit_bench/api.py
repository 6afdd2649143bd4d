"""The Python interface. Each function takes the command line's settings, in any of three forms:

    run("algo=linucb", "algo.alpha=0.1,1")        words, which may sweep
    run(algo="linucb", **{"algo.alpha": 0.1})     keywords
    run(algo={"name": "linucb", "alpha": 0.1})    a dict for a group

`algo` may also be a class, and `data` a DataFrame, with `label`, or `action` and `reward`.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench import commands, console
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Sweep, parse
from bandit_bench.config.plan import plain_plan
from bandit_bench.data.encoding import Encoder
from bandit_bench.data.schema import Schema
from bandit_bench.envs.source import TableSource
from bandit_bench.errors import BenchError
from bandit_bench.problem import Learner
from bandit_bench.report import folder, tables
from bandit_bench.report.groups import arrange
from bandit_bench.runner.jobs import Planner
from bandit_bench.runner.task import Task
from bandit_bench.store import Run

__all__ = ["BenchError", "LearnedPolicy", "learn", "load_results", "offline", "run", "tune"]

_COLUMNS = ("label", "action", "reward", "propensity")


def run(*words: str, **settings: Any) -> pd.DataFrame:
    """Plays an online algorithm, stores and reports the runs, and returns a row for each."""
    library, sweep = _begin(words, settings)
    return _summary(commands.run(library, "online", sweep, "bandit_bench.run"))


def offline(*words: str, **settings: Any) -> pd.DataFrame:
    """The same for learning from a log."""
    library, sweep = _begin(words, settings)
    return _summary(commands.run(library, "offline", sweep, "bandit_bench.offline"))


def tune(*words: str, **settings: Any) -> pd.DataFrame:
    """Chooses among the values in words such as "algo.alpha=0.1,1", and runs the winner."""
    library, sweep = _begin(words, settings)
    return _summary(commands.tune(library, sweep, "bandit_bench.tune"))


def load_results(directory: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each run stored in a folder, with the columns of summary.csv."""
    return _summary(folder.load(Path(directory)))


@dataclass(frozen=True)
class LearnedPolicy:
    arms: tuple[str, ...]  # under the log's own labels
    estimates: dict[str, Any]  # on held-out rows: the value, its interval, and the rest
    _learner: Learner
    _schema: Schema
    _encoder: Encoder
    _values: pd.Series  # each arm as the log holds it, with its type

    def select(self, rows: pd.DataFrame) -> pd.Series:
        """An arm for each row. The rows need the log's context columns; others are ignored."""
        contexts = self._encoder(self._schema.columns(rows), np.arange(len(rows)))
        chosen = self._learner.act(contexts) if len(rows) else np.zeros(0, int)
        return self._values.iloc[chosen].set_axis(rows.index).rename("arm")


def learn(*words: str, **settings: Any) -> LearnedPolicy:
    """Learns from a log as `offline` does for its first seed, and returns the policy.

    Unless `rounds` is given, it learns from every row that is not held out. Nothing is stored.
    """
    library, sweep = _begin(words, settings)
    (job_settings, *others) = plain_plan(library, "offline", {"rounds": [10**8]} | sweep).jobs
    if others or job_settings.data.kind == "synthetic":
        raise BenchError("learn takes one setting, on a log or a table")
    from bandit_bench.runner.perform import perform

    job = Planner({}).job(job_settings)
    assert job.loaded
    assert isinstance(job.source, TableSource)
    learner, (measures, _) = perform(Task(job.settings, job.headers[0].seed, job.source))
    loaded = job.loaded
    return LearnedPolicy(
        loaded.table.arms, measures, learner, loaded.schema, job.source.encoder, loaded.arm_values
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
    if isinstance(choices.get("data"), pd.DataFrame):
        choices["data.frame"] = choices.pop("data")
    if "data.frame" in choices or "data.path" in choices:
        choices.setdefault("data", "log" if "data.action" in choices else "file")
    sweep = {key: [_plain(value)] for key, value in choices.items()}
    return library, parse(words, multirun=True) | sweep


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    return value.item() if isinstance(value, np.generic) else value
