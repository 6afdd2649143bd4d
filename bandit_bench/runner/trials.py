"""A log to learn from, other rows to act on, and a judge of the arms chosen there."""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from bandit_bench.config.files import CONFIGS, read_yaml
from bandit_bench.config.settings import Settings
from bandit_bench.envs import logs
from bandit_bench.envs.bandits import Bandit
from bandit_bench.envs.estimators import estimate_value
from bandit_bench.envs.source import Source, TableSource
from bandit_bench.policies.linear import LinUCB
from bandit_bench.policies.offline.base import Pessimist, pieces
from bandit_bench.policies.offline.cloning import Cloning
from bandit_bench.policies.offline.neuralcb import NeuraLCB
from bandit_bench.problem import Array, Log, Problem

_LEAST_PROPENSITY = 1e-3  # that an estimate may take


@dataclasses.dataclass(frozen=True)
class Trial:
    log: Log
    contexts: Array  # of the held-out rows
    metric: str
    judge: Callable[[list[Array]], dict[str, Any]]  # takes the arms of each policy in a mixture
    facts: dict[str, Any]


def simulated_trial(source: Source, settings: Settings, rng: np.random.Generator) -> Trial:
    assert settings.behaviour
    n, tested, same_shuffle = settings.rounds, logs.TEST_ROWS, copy.deepcopy(rng)
    if isinstance(source, TableSource):
        tested = logs.split(settings, len(source.table))[1]
    bandit = source.bandit(n + tested, rng)
    behaviour = logs.Behaviour(bandit, n, settings.behaviour.epsilon, rng)
    offered = None
    if settings.behaviour.lam is not None:
        if isinstance(source, TableSource) and source.behaviour_encoder:
            contexts = source.behaviour_encoder(source.table.columns, source.rows(n, same_shuffle))
        else:
            contexts = bandit.contexts[:n]
        offered = _linucb_offers(contexts, bandit, behaviour, settings, rng)
    log, kappa = behaviour.log(offered)

    def judge(policies: list[Array]) -> dict[str, Any]:
        return {"suboptimality": float(np.mean([bandit.regrets(arms, n) for arms in policies]))}

    return Trial(
        log, bandit.contexts[n:], "suboptimality", judge, {"kappa": kappa, "tested": tested}
    )


def _linucb_offers(
    contexts: Array,
    bandit: Bandit,
    behaviour: logs.Behaviour,
    settings: Settings,
    rng: np.random.Generator,
) -> Array:
    """The arm that LinUCB wants in each round, as it learns from what the behaviour does."""
    assert settings.behaviour
    problem = Problem(bandit.arms, contexts.shape[-1], len(contexts), contexts.ndim == 3)
    params = settings.behaviour.model_dump(include={"lam", "alpha"})
    policy = LinUCB(problem, rng, intercept=False, warmup=0, **params)
    offered: list[int] = []
    while (start := len(offered)) < len(contexts):
        for t in range(start, start + policy.preview(contexts[start:])):
            offered.append(policy.select(contexts[t]))
            arm = behaviour.arm(t, offered[-1])
            policy.update(contexts[t], arm, bandit.pull(t, arm))
    return np.array(offered)


def users_trial(source: TableSource, settings: Settings, rng: np.random.Generator) -> Trial:
    table, n = source.table, settings.rounds
    assert table.rewards is not None
    rows = source.rows(n + logs.split(settings, len(table))[1], rng)
    known = table.propensities is not None
    propensities = np.ones(len(rows)) if table.propensities is None else table.propensities[rows]
    whole = Log(
        source.encoder(table.columns, rows), table.labels[rows], table.rewards[rows], propensities
    )
    log, held_out = whole[:n], whole[n:]

    # The judge's models are its own, and the same whichever learner is on trial.
    network = read_yaml(CONFIGS / "protocol" / "tuned.yaml")["network"]
    reward_model = NeuraLCB(source.problem(n), rng, **network)
    reward_model.learn(log)
    predicted = reward_model.network.centre + reward_model.network.unit * reward_model.means(
        held_out.contexts
    )
    behaviour = None
    if not known:
        own = {key: value for key, value in network.items() if key not in ("layout", "rescale")}
        clone = Cloning(source.problem(n), rng, **own)
        for piece in pieces(log, 0):  # each record's propensity comes from the records before it
            _fill_propensities(piece, clone)
            clone.learn(piece)
        behaviour = _fill_propensities(held_out, clone)

    def judge(policies: list[Array]) -> dict[str, Any]:
        chances = np.zeros(predicted.shape)
        for arms in policies:
            chances[np.arange(len(arms)), arms] += 1 / len(policies)
        return estimate_value(held_out, chances, predicted, behaviour)

    facts = {"propensities": "logged" if known else "estimated", "tested": len(held_out)}
    return Trial(log, held_out.contexts, "value", judge, facts)


def _fill_propensities(records: Log, clone: Pessimist) -> Array:
    chances = clone.means(records.contexts)
    logged = chances[np.arange(len(records)), records.arms]
    records.propensities[:] = np.maximum(logged, _LEAST_PROPENSITY)
    return chances
