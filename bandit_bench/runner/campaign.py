"""Carries out a plan: the tuning, if there is any, and then the jobs."""

import logging
import statistics
from collections import defaultdict
from typing import Any

from bandit_bench.config.library import Library
from bandit_bench.config.plan import Plan
from bandit_bench.config.settings import FIRST_TUNING_SEED, Settings
from bandit_bench.runner import sweep
from bandit_bench.runner.jobs import Job, Planner
from bandit_bench.runner.pool import Pool
from bandit_bench.runner.results import Results

log = logging.getLogger(__name__)


class Campaign:
    def __init__(self, plan: Plan, library: Library, pool: Pool, command: str) -> None:
        self._plan, self._library, self._pool = plan, library, pool
        self._workers = plan.workers()
        about = {"command": command, "experiment": plan.experiment}
        self._planner = Planner(about, self._workers, remote=bool(plan.launcher))

    def carry_out(self) -> Results:
        jobs = [self._planner.job(settings) for settings in self._plan.jobs]
        if any(s.protocol == "tuned" and s.algo.built_in for s in self._plan.every_job()):
            log.info("protocol=tuned is our own setting; for the paper's, add protocol=paper")
        trials = Results()
        if self._plan.contests:
            winners, trials = self._tune()
            jobs += winners
        results = self._perform(jobs)
        results.failures += trials.failures
        return results

    def _perform(self, jobs: list[Job]) -> Results:
        if self._plan.launcher:
            from bandit_bench.runner.launcher import launch

            return launch(jobs, self._library, self._plan.launcher)
        return sweep.perform(jobs, self._pool, self._workers)

    def _tune(self) -> tuple[list[Job], Results]:
        contests = self._plan.contests
        trials = [[self._planner.job(_on_tuning_seeds(s)) for _, s in each] for each in contests]
        log.info(f"tuning: {sum(map(len, trials))} settings, on seeds from {FIRST_TUNING_SEED}")
        results = self._perform([job for each in trials for job in each])
        scores = defaultdict(list)
        for run in results.runs:
            scores[run.header.group].append(run.measures[run.metric])

        winners = []
        for contest, jobs in zip(contests, trials, strict=True):
            means = {
                index: statistics.fmean(scores[job.headers[0].group])
                for index, job in enumerate(jobs)
                if len(scores[job.headers[0].group]) == len(job.headers)
            }
            if not means:
                continue
            best = min(means, key=means.__getitem__)
            tried, winner = contest[best]
            rows: list[dict[str, Any]] = [
                {
                    "algo": winner.algo.name,
                    "data": winner.data.name,
                    "protocol": winner.protocol,
                    "setting": _spelled(contest[index][0]),
                    "mean on tuning seeds": mean,
                    "chosen": index == best,
                }
                for index, mean in means.items()
            ]
            log.info(f"{winner.algo.name} on {winner.data.name}: chose {_spelled(tried)}")
            winners.append(self._planner.job(winner, {"tuning": rows}))
        return winners, results


def _spelled(choices: dict[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in choices.items())


def _on_tuning_seeds(settings: Settings) -> Settings:
    seeds = {"seeds": settings.tune_seeds, "first_seed": FIRST_TUNING_SEED}
    return settings.model_copy(update=seeds | {"out": settings.out / "tuning"})
