"""Performs a job's first run in this process, and keeps its policy."""

import pandas as pd

from bandit_bench.config.plan import Plan
from bandit_bench.config.settings import Settings
from bandit_bench.decisions import policy_file
from bandit_bench.decisions.learned import LearnedPolicy
from bandit_bench.decisions.seen import Seen, record_hashes
from bandit_bench.errors import BenchError
from bandit_bench.evaluation.splits import rows_apart
from bandit_bench.execution.jobs import Job, JobMaker
from bandit_bench.execution.runs import perform, streams
from bandit_bench.execution.store import Run
from bandit_bench.user_code import locate
from bandit_bench.worlds.logs import Log
from bandit_bench.worlds.tables import TableWorld


def only_job(plan: Plan) -> Settings:
    """Checks, before any work, that its policy could be kept."""
    (first, *others) = plan.every_job()
    if others or plan.grids or plan.launcher or not isinstance(first.world, TableWorld):
        raise BenchError("learn and save take one setting, on a log or a table, on this machine")
    if first.save:
        kind = locate(first.algo.target, "algo._target_")
        policy_file.require_saveable(kind, first.algo.recipe, first.save.expanduser())
    return first


def learn(asked: Settings, job: Job, maker: JobMaker) -> tuple[LearnedPolicy, Run]:
    """`job` is what the maker made of the settings that were `asked` for."""
    header, world = job.headers[0], job.settings.world
    assert isinstance(world, TableWorld)
    assert isinstance(asked.world, TableWorld)
    policy, outcome = perform(job.settings, header.seed)
    table, seen, eligible, costs = world.table, Seen(), None, False
    if isinstance(world, Log):
        assert table.rewards is not None
        trained = rows_apart(world, job.settings.rounds, streams(header.seed)[0])[0]
        seen.add(record_hashes(table.columns, table.labels, table.rewards), trained)
        eligible, costs = world.eligible, bool(world.cost)

    loaded, arms = asked.world.loaded(maker.cache), tuple(world.labels())
    values = loaded.arm_values if arms == table.arms else pd.Series(arms)
    learned = LearnedPolicy(
        policy, outcome[0], loaded.schema, world.encoder, arms, values, eligible, costs, seen
    )
    if asked.save:
        learned.save(asked.save)
    return learned, Run(header, *outcome)
