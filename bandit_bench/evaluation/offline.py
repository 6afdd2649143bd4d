"""The offline loop: stream a log to a policy, and judge it as the log grows."""

import math
from time import perf_counter
from typing import Any

import numpy as np

from bandit_bench import engine
from bandit_bench.evaluation.splits import Split
from bandit_bench.interface import OfflinePolicy, Outcome, Problem, Progress
from bandit_bench.parts import Layers, Pessimist, Policy

_MIXED = 10  # evenly spaced policies that stand for a mixture
_DOUBLINGS = 6  # of the log's length, along a curve
_NTK_INPUTS = 600  # context-arm pairs in the NTK matrix, at the most


def stream(policy: OfflinePolicy, split: Split, progress: Progress = int) -> Outcome:
    n, own = len(split.log), _made_of_parts(policy)
    mixture = isinstance(own, Pessimist) and own.mixture
    if mixture:  # each policy stands for the stretch that it is the middle of
        stops = [math.ceil(n * (j + 0.5) / _MIXED) for j in range(_MIXED)] + [n]
    else:
        stops = sorted({math.ceil(n / 2**j) for j in range(_DOUBLINGS + 1)})

    policies: list[Any] = []
    learning, acting, streamed = [0.0], 0.0, 0
    for stop in stops:
        began, frozen = perf_counter(), own and own.t == own.model.capacity
        if stop > streamed:
            policy.learn(split.log[streamed:stop])
        learned, streamed = perf_counter(), stop
        policies.append(policies[-1] if frozen else policy.act(split.contexts, split.offered))
        learning.append(learning[-1] + learned - began)
        acting += perf_counter() - learned
        progress(stop)

    if mixture:
        rounds = [math.ceil(n * (j + 1) / _MIXED) for j in range(_MIXED)]
        mixtures = [policies[: j + 1] for j in range(_MIXED)]
    else:
        rounds, mixtures = stops, [[each] for each in policies]
    verdicts, metric = split.judge(mixtures + [policies[-1:]] * mixture), split.metric
    last, verdicts = verdicts[-1], verdicts[: len(rounds)]
    measures: dict[str, Any] = {"train_seconds": 0.0} | (own.measures() if own else {})
    measures |= {
        **verdicts[-1],
        f"last_{metric}": last[metric],
        "seconds": learning[-1] + acting,
        "select_seconds": acting,
        "update_seconds": learning[-1] - measures["train_seconds"],
    }
    if earlier := [index for index, stop in enumerate(stops) if stop <= math.ceil(n / 4) < n]:
        growth = learning[-1] / learning[earlier[-1] + 1]
        measures["cost_exponent"] = math.log(growth) / math.log(n / stops[earlier[-1]])
    names = [name for name in (metric, "value_low", "value_high") if name in last]
    curves = {name: np.array([each[name] for each in verdicts], np.float64) for name in names}
    return measures | split.facts, {"round": np.array(rounds)} | curves


def diagnostics(policy: OfflinePolicy, split: Split, problem: Problem) -> dict[str, Any]:
    """At the policy's own depth and λ, where it has them."""
    parts = own.parts.each() if (own := _made_of_parts(policy)) else []
    depth = next((part.L for part in parts if isinstance(part, Layers)), 2)
    lam = next((part.lam for part in parts if hasattr(part, "lam")), 1.0)
    arms = problem.arms
    sample = split.log.contexts[: max(1, _NTK_INPUTS // arms)]
    sample = problem.of_arms(sample) if problem.shared else sample
    dimension = engine.kernels.effective_dimension(sample, arms, depth, lam)
    return {"effective_dimension": dimension, "ntk_inputs": len(sample) * arms}


def _made_of_parts(policy: OfflinePolicy) -> Policy | None:
    inner = getattr(policy, "guarded", policy)
    return inner if isinstance(inner, Policy) else None
