"""Carries out a plan, for the command line and for Python alike."""

import functools
import logging
from collections.abc import Callable
from dataclasses import replace

from bandit_bench import machine
from bandit_bench.config.library import Library
from bandit_bench.config.plan import Plan
from bandit_bench.errors import BenchError
from bandit_bench.execution.pool import Pool
from bandit_bench.execution.store import Run

log = logging.getLogger(__name__)


def carry_out(plan: Plan, library: Library, command: str, own_process: bool = False) -> list[Run]:
    """Tunes, runs, stores and reports. Failures are raised once the rest is done."""
    every, workers = plan.every_job(), plan.workers()
    if kept := any(job.save for job in every):
        from bandit_bench.decisions import learning

        learning.only_job(plan)
    reusable = all(job.device == "cpu" and not job.user_code() for job in every)
    with Pool(reusable, forking=own_process) as pool:
        if not plan.launcher and workers > 1:
            pool.start(workers)
        # While the workers import their share. Later, it would slow the runs that are being timed.
        with machine.collector_paused():
            from bandit_bench.execution import store, sweep
            from bandit_bench.execution.jobs import Job, JobMaker
            from bandit_bench.execution.results import Results
            from bandit_bench.execution.tuning import tune
            from bandit_bench.report import folder
            from bandit_bench.report.sections import Outline, may_drift
            from bandit_bench.studies import sections

        perform: Callable[[list[Job]], Results]
        perform = functools.partial(sweep.perform, pool=pool, workers=workers)
        if plan.launcher:
            from bandit_bench.execution.launcher import launch

            perform = functools.partial(launch, library=library, overrides=plan.launcher)

        outline = Outline(
            metrics={job.metric for job in every},
            protocols={job.protocol for job in every},
            jobs=len(plan.jobs) + len(plan.grids),
            experiment=plan.experiment,
            tuned=bool(plan.grids),
            modes={job.mode for job in every},
            problems=len(
                {
                    (job.data, repr(job.world), repr(job.feedback), repr(job.behaviour))
                    for job in every
                }
            ),
            drifts=any(may_drift(job.world.identity()) for job in every),
        )
        folder.make_way(outline, plan.out, sections)
        about = {"command": command, "experiment": plan.experiment}
        maker = JobMaker(about, workers, remote=bool(plan.launcher))
        jobs = [maker.job(settings) for settings in plan.jobs]
        if any(job.protocol == "tuned" and job.algo.built_in for job in every):
            log.info("protocol=tuned is our own setting; for the paper's, add protocol=paper")
        winners, tried = tune(plan.grids, maker, perform) if plan.grids else ([], Results())
        first = Results()
        if kept:  # that run's policy must end up in this process
            sweep.outstanding(jobs)
            run = learning.learn(plan.jobs[0], jobs[0], maker)[1]
            store.write(run, plan.out)
            log.info(f"saved the policy of seed {run.header.seed} to {plan.jobs[0].save}")
            first.runs.append(run.thinned())
            jobs = [replace(jobs[0], headers=jobs[0].headers[1:])]
        results = perform(jobs + winners)
        results.add(first)
        results.failures += tried.failures
    if results.runs:
        folder.report_own(results.runs, plan.out, sections)
    if results.failures:
        raise BenchError(results.account_of_failures())
    return results.runs
