"""A rough forecast of a run's time, from its operation count and this machine's speed."""

import dataclasses
import functools
import itertools
from time import perf_counter
from typing import Any

import numpy as np
import threadpoolctl

from bandit_bench.config.settings import Settings
from bandit_bench.envs.source import Source
from bandit_bench.models.spec import NetworkSpec

_GPU_FLOPS = 2e13
_STEP_SECONDS = 4e-5  # the interpreter's share of a training step
_JUDGED = 70_000  # contexts that an offline policy acts on, over all its checkpoints
_FLOPS_A_WEIGHT = 100  # the optimiser is bound by memory, and costs about this much a weight


@functools.cache
def _cpu_flops() -> float:
    matrix = np.ones((384, 384), np.float32)
    times = []
    with threadpoolctl.threadpool_limits(1):
        for _ in range(3):
            began = perf_counter()
            matrix @ matrix
            times.append(perf_counter() - began)
    return 0.7 * 2 * 384**3 / min(times)


def seconds(settings: Settings, source: Source, rounds: int) -> float:
    """For one seed. A user's policy cannot be forecast, and counts as 0."""
    if not settings.algo.built_in:
        return 0.0
    problem, params = source.problem(rounds), settings.algo.params
    flops = _cpu_flops() if settings.device == "cpu" else _GPU_FLOPS
    judged = _JUDGED * (settings.mode == "offline")
    if "records" in params:  # a kernel, which stops changing after the first checkpoints
        copies = problem.arms if problem.per_arm else 1 / problem.arms
        return float(judged / 3 * copies * min(params["records"], rounds) ** 2 / flops)
    if not settings.has_network:
        heads = 1 if problem.per_arm else problem.arms
        rank = min(heads * problem.features, rounds) * problem.arms / heads
        return (rounds + judged) * 2 * rank * problem.features / flops
    widths = [problem.features] + [params["m"]] * (params["L"] - 1) + [params["k"]]
    weights = sum(rows * columns for rows, columns in itertools.pairwise(widths))
    copies = problem.arms if problem.per_arm or params.get("layout") == "blocks" else 1
    steps, rows = rounds, rounds  # one step a record, unless there are epochs
    if "H" in params:
        fields: dict[str, Any] = {
            f.name: params.get(f.name) for f in dataclasses.fields(NetworkSpec)
        }
        spec = NetworkSpec(**fields)
        steps = rows = 0
        played = spec.epoch_length(0)
        length = played
        while played < rounds:
            taken = spec.steps_after(played, length)
            batch = {"epoch": length, "history": played}.get(spec.replay, spec.batch_size)
            steps += taken
            rows += taken * batch + (played // 3 if taken and params.get("rebuild") else 0)
            length = spec.epoch_length(played)
            played += length
    work = weights * (6 * rows + _FLOPS_A_WEIGHT * steps + 2 * copies * (rounds + 4 * judged))
    return float(work / flops + steps * _STEP_SECONDS)


def rounds_that_fit(settings: Settings, source: Source, workers: int) -> int:
    """The rounds that let all the job's seeds end within `minutes`.

    They are halved until they fit, so that a repeated command mostly arrives at the same number.
    """
    rounds = settings.rounds
    if settings.minutes is not None:
        waves = -(-len(settings.seed_list) // workers)
        while rounds > 100 and waves * seconds(settings, source, rounds) > 60 * settings.minutes:
            rounds //= 2
    return rounds
