"""`evaluate`: the value of given policies on a log, and their lift over the one that wrote it."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench import machine
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Sweep, expand
from bandit_bench.config.resolve import resolve
from bandit_bench.decisions.candidates import Candidates, named
from bandit_bench.errors import BenchError
from bandit_bench.evaluation.judge import Judge
from bandit_bench.worlds.logs import Log

log = logging.getLogger(__name__)


def evaluate(
    policies: Any, library: Library, sweep: Sweep, writes: bool
) -> dict[str, dict[str, Any]]:
    """Each policy's estimates, by its name."""
    if not (policies := named(policies)):
        raise BenchError("evaluate needs policy=: a module.function, a saved policy, or a column")
    for key in sweep:
        if key.partition(".")[0] not in ("data", "out") or key == "data.holdout":
            raise BenchError(f"{key} has no effect on evaluate, which takes policy, data.* and out")
    choices, *others = expand({"data": ["log"]} | sweep)
    settings = resolve(library, "offline", choices)
    if others or not isinstance(settings.world, Log):
        raise BenchError("evaluate takes one log: data=log")
    if writes:
        from bandit_bench.report import forest
        from bandit_bench.studies import sections

        forest.make_way(settings.out, sections)

    cache: dict[Any, Any] = {}
    aside = tuple(policy for policy in policies.values() if isinstance(policy, str))
    asked = replace(settings.world, aside=aside)
    world = asked.opened(settings.encodings, cache)
    log.info(f"{world.path or 'log'}: {world.account}")
    readers = Candidates(world, asked.loaded(cache))
    candidates = [readers.of(name, policy) for name, policy in policies.items()]
    del readers, cache  # and with them the log's own columns, which may be gigabytes
    with machine.one_thread():  # the same figures, whatever the cores
        judge = Judge(world, np.random.default_rng(0))
        results = dict(zip(policies, judge(np.arange(len(world.table)), candidates), strict=True))

    frame, costs = as_frame(results), bool(world.cost)
    if log.isEnabledFor(logging.INFO) or writes:
        from bandit_bench.report import forest

        forest.show(frame, costs, settings.out if writes else None)
    return results


def as_frame(results: dict[str, dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame.from_dict(results, orient="index").rename_axis("policy")
    return frame.astype({name: float for name in frame if frame[name].isna().all()})
