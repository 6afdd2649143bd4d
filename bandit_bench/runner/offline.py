"""The offline loop: stream a log to a learner, and judge its policy as the log grows."""

import math
from time import perf_counter
from typing import Any

import numpy as np

from bandit_bench.config.settings import Settings
from bandit_bench.envs.bandits import Bandit
from bandit_bench.envs.logs import Behaviour
from bandit_bench.envs.source import Source, TableSource
from bandit_bench.models.kernels import effective_dimension
from bandit_bench.policies.offline.base import Pessimist
from bandit_bench.problem import Learner
from bandit_bench.runner.task import Outcome, Progress
from bandit_bench.runner.trials import Trial, simulated_trial, users_trial

_MIXED = 10  # evenly spaced policies that stand for a mixture
_DOUBLINGS = 6  # of the log's length, along a curve
NTK_INPUTS = 600  # context-arm pairs in the NTK matrix, at the most


def perform(
    learner: Learner,
    source: Source,
    settings: Settings,
    rng: np.random.Generator,
    progress: Progress,
) -> Outcome:
    if settings.data.kind == "log":
        assert isinstance(source, TableSource)
        trial = users_trial(source, settings, rng)
    else:
        trial = simulated_trial(source, settings, rng)
    measures, steps = stream(learner, trial, progress)

    arms, params = source.problem(1).arms, settings.algo.params if settings.algo.built_in else {}
    sample = trial.log.contexts[: max(1, NTK_INPUTS // arms)]
    dimension = effective_dimension(sample, arms, params.get("L", 2), params.get("lam", 1.0))
    ntk = {"effective_dimension": dimension, "ntk_inputs": len(sample) * arms}
    return measures | trial.facts | ntk, steps


def stream(learner: Learner, trial: Trial, progress: Progress = lambda _: None) -> Outcome:
    n = len(trial.log)
    own = learner if isinstance(learner, Pessimist) else None
    mixture = own is not None and own.mixture
    if mixture:  # each policy stands for the stretch that it is the middle of
        stops = [math.ceil(n * (j + 0.5) / _MIXED) for j in range(_MIXED)] + [n]
    else:
        stops = sorted({math.ceil(n / 2**j) for j in range(_DOUBLINGS + 1)})

    policies: list[Any] = []
    learning, acting, streamed = [0.0], 0.0, 0
    for stop in stops:
        began, frozen = perf_counter(), own is not None and own.seen == own.capacity
        if stop > streamed:
            learner.learn(trial.log[streamed:stop])
        learned, streamed = perf_counter(), stop
        policies.append(policies[-1] if frozen else learner.act(trial.contexts))
        learning.append(learning[-1] + learned - began)
        acting += perf_counter() - learned
        progress(stop)

    if mixture:
        rounds = [math.ceil(n * (j + 1) / _MIXED) for j in range(_MIXED)]
        verdicts = [trial.judge(policies[: j + 1]) for j in range(_MIXED)]
    else:
        rounds, verdicts = stops, [trial.judge([policy]) for policy in policies]
    metric = trial.metric
    measures: dict[str, Any] = {"train_seconds": 0.0} | (own.measures() if own else {})
    measures |= {
        **verdicts[-1],
        f"last_{metric}": trial.judge(policies[-1:])[metric],
        "seconds": learning[-1] + acting,
        "select_seconds": acting,
        "update_seconds": learning[-1] - measures["train_seconds"],
    }
    if earlier := [index for index, stop in enumerate(stops) if stop <= math.ceil(n / 4) < n]:
        growth = learning[-1] / learning[earlier[-1] + 1]
        measures["cost_exponent"] = math.log(growth) / math.log(n / stops[earlier[-1]])
    curve = np.array([verdict[metric] for verdict in verdicts], np.float64)
    return measures, {"round": np.array(rounds), metric: curve}


def rehearse(learner: Learner, bandit: Bandit, rng: np.random.Generator) -> None:
    log = Behaviour(bandit, len(bandit.contexts), 1.0, rng).log()[0]
    learner.learn(log)
    learner.act(log.contexts)
