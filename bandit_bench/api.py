"""The Python interface. Each function takes the command line's settings, in any of three forms:

    run("algo=linucb", "algo.alpha=0.1,1")        words, which may sweep
    run(algo="linucb", **{"algo.alpha": 0.1})     keywords
    run(algo={"name": "linucb", "alpha": 0.1})    a dict for a group

`algo` may also be a class. `data` may be a simulator's class, or a DataFrame with `label`, with
`rewards`, or with `action` and `reward`.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench import console
from bandit_bench.commands import carry_out
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Sweep, parse
from bandit_bench.config.plan import plain_plan, tuning_plan
from bandit_bench.decisions import evaluation, learning
from bandit_bench.decisions.learned import LearnedPolicy as LearnedPolicy
from bandit_bench.errors import BenchError as BenchError
from bandit_bench.execution.jobs import JobMaker
from bandit_bench.execution.store import Run
from bandit_bench.limits import MAX_ROUNDS
from bandit_bench.report import folder, rounds, tables
from bandit_bench.report.groups import arrange

_OF_DATA = (
    "label", "action", "reward", "cost", "propensity", "eligible", "time", "rewards", "items",
    "order", "drop", "keep",
)  # fmt: skip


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


def learn(*words: str, **settings: Any) -> LearnedPolicy:
    """Learns from a log as `offline` does for its first seed, and returns the policy.

    An online algorithm starts from the log. Unless `rounds` is given, it learns from every row that
    is not held out. Nothing is stored, unless `save` names a file.
    """
    library, sweep = _begin(words, settings)
    plan = plain_plan(library, "offline", {"save": [None]} | sweep)
    asked, maker = learning.only_job(plan), JobMaker({})
    if "rounds" not in sweep and getattr(asked.world, "order", "") != "resample":
        asked.rounds = MAX_ROUNDS
    return learning.learn(asked, maker.job(asked), maker)[0]


def load_policy(path: str | os.PathLike[str]) -> LearnedPolicy:
    return LearnedPolicy.load(path)


def evaluate(policy: Any, *words: str, **settings: Any) -> Any:
    """Estimates a policy's value on a log, and its lift over the policy that wrote the log.

    It may be a function of the log's context columns, a learned policy or its file, or a column's
    name. The result is a dict or, for a list or a dict of policies, a DataFrame with a row each.
    With `out`, the tables and the forest plot are written there.
    """
    library, sweep = _begin(words, settings)
    results = evaluation.evaluate(policy, library, sweep, writes="out" in sweep)
    several = isinstance(policy, list | tuple | Mapping)
    return evaluation.as_frame(results) if several else next(iter(results.values()))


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
            choices[f"data.{key}" if key in _OF_DATA else key] = value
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
        kind = (
            "log"
            if sweep.keys() & {"data.action", "data.reward", "data.cost"}
            else "rewards"
            if "data.rewards" in sweep
            else "file"
        )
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
