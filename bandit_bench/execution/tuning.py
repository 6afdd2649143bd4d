"""Chooses the best setting of each grid, on seeds that no result is reported on."""

import logging
import statistics
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bandit_bench.config.plan import Grid
from bandit_bench.config.settings import Settings
from bandit_bench.execution.jobs import Job, JobMaker
from bandit_bench.execution.results import Results
from bandit_bench.limits import FIRST_TUNING_SEED

log = logging.getLogger(__name__)


def tune(
    grids: list[Grid], maker: JobMaker, perform: Callable[[list[Job]], Results]
) -> tuple[list[Job], Results]:
    """Each grid's winner, as a job on the usual seeds; and what came of the tuning runs."""
    tried = [[maker.job(_on_tuning_seeds(settings)) for _, settings in grid] for grid in grids]
    log.info(f"tuning: {sum(map(len, tried))} settings, on seeds from {FIRST_TUNING_SEED}")
    results = perform([job for jobs in tried for job in jobs])
    scores = defaultdict(list)
    for run in results.runs:
        scores[run.header.group].append(run.measures[run.metric])

    winners = []
    for grid, jobs in zip(grids, tried, strict=True):
        means = {
            index: statistics.fmean(scores[job.headers[0].group])
            for index, job in enumerate(jobs)
            if len(scores[job.headers[0].group]) == len(job.headers)
        }
        if not means:
            continue
        best = (max if jobs[0].settings.metric == "reward" else min)(means, key=means.__getitem__)
        choices, winner = grid[best]
        rows = [
            {"algo": winner.algo.name, "data": winner.data, "protocol": winner.protocol}
            | {"setting": _spelled(grid[index][0]), "mean on tuning seeds": mean}
            | {"chosen": index == best}
            for index, mean in means.items()
        ]
        log.info(f"{winner.algo.name} on {winner.data}: chose {_spelled(choices)}")
        winners.append(maker.job(winner, {"tuning": rows}))
    return winners, results


def _spelled(choices: dict[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in choices.items())


def _on_tuning_seeds(settings: Settings) -> Settings:
    seeds, out = settings.tune_seeds, settings.out / "tuning"
    return replace(settings, seeds=seeds, first_seed=FIRST_TUNING_SEED, out=out)
