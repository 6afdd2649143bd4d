"""What `run`, `offline`, `tune` and `reproduce` do, for the command line and for Python alike."""

import logging
from typing import TYPE_CHECKING

from bandit_bench import machine
from bandit_bench.config import experiments
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Sweep
from bandit_bench.config.plan import Plan, plain_plan, tuning_plan
from bandit_bench.config.settings import Mode
from bandit_bench.errors import BenchError
from bandit_bench.runner.pool import Pool

if TYPE_CHECKING:
    from bandit_bench.store import Run

log = logging.getLogger(__name__)


def run(library: Library, mode: Mode, sweep: Sweep, command: str) -> "list[Run]":
    return _carry_out(plain_plan(library, mode, sweep), library, command)


def tune(library: Library, sweep: Sweep, command: str) -> "list[Run]":
    return _carry_out(tuning_plan(library, sweep), library, command)


def reproduce(library: Library, name: str, sweep: Sweep, command: str) -> None:
    failures = []
    for plan in experiments.plans(library, name, sweep):
        log.info(f"== {plan.experiment}: {plan.out} ==")
        try:
            _carry_out(plan, library, command)
        except BenchError as error:
            failures.append(f"{plan.experiment}: {error}")
    if failures:
        raise BenchError("\n".join(failures))


def _carry_out(plan: Plan, library: Library, command: str) -> "list[Run]":
    reusable = all(job.device == "cpu" and not job.has_user_code for job in plan.every_job())
    with Pool(reusable) as pool:
        if not plan.launcher and plan.workers() > 1:
            pool.start(plan.workers())
        # While the workers import their share. Later, it would slow the runs that are being timed.
        with machine.collector_paused():
            from bandit_bench.report.folder import Outline, make_way, report_own
            from bandit_bench.runner.campaign import Campaign

        metrics = {job.metric for job in plan.every_job()}
        count = len(plan.jobs) + len(plan.contests)
        make_way(Outline(metrics, count, {plan.experiment}, bool(plan.contests)), plan.out)
        results = Campaign(plan, library, pool, command).carry_out()
    if results.runs:
        report_own(results.runs, plan.out)
    if results.failures:
        raise BenchError(results.account_of_failures())
    return results.runs
