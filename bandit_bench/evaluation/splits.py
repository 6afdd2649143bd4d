"""A log to learn from, other rows to act on, and a judge of the arms chosen there."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.judge import Judge
from bandit_bench.interface import Array, Records
from bandit_bench.worlds import World
from bandit_bench.worlds.logs import Log

_TEST_ROWS = 10_000  # at the most, for a simulated log
_HELD_OUT_ROWS = 200_000  # at the most, for a user's


@dataclass(frozen=True)
class Split:
    log: Records
    contexts: Array  # of the held-out rows
    offered: Array | None  # there
    metric: str
    judge: Callable[[list[Array]], dict[str, Any]]  # takes the arms of each policy in a mixture
    facts: dict[str, Any]


def sizes(world: World, rounds: int) -> tuple[int, int]:
    """The length of the log, and how many other rows are held out."""
    if (rows := world.rows()) is None:
        return rounds, _TEST_ROWS
    if isinstance(world, Log):
        tested = min(_HELD_OUT_ROWS, math.ceil(world.holdout * rows))
    else:
        tested = min(_TEST_ROWS, max(rows - rounds, math.ceil(rows / 5)))
    if tested >= rows:
        raise BenchError(f"{rows} rows are too few to hold some out and learn from the rest")
    return min(rounds, rows - tested), tested


def split(world: World, behaviour: Behaviour, rounds: int, rng: np.random.Generator) -> Split:
    n, tested = sizes(world, rounds)
    if isinstance(world, Log):
        whole, known = world.records(world.ordered(n + tested, rng)), world.propensity is not None
        log, held_out = whole[:n], whole[n:]
        judge = Judge(world.problem(n), log, held_out, rng)
        if not known:
            judge.estimate_propensities()
        facts: dict[str, Any] = {
            "propensities": "logged" if known else "estimated",
            "tested": tested,
        }
        return Split(log, held_out.contexts, held_out.offered, "value", judge, facts)

    same_draw = copy.deepcopy(rng)
    bandit, view = world.bandit(n, rng, tested), None
    if behaviour.adaptive and (unit := world.encoded("unit")) is not world:
        view = unit.bandit(n, same_draw, tested).contexts[:n]
    # A simulator's later contexts depend on its arms, so the behaviour plays those rounds too.
    played, coverage = behaviour.log(bandit, n + tested * bandit.live, rng, view)
    contexts = played.contexts[n:] if bandit.live else bandit.contexts[n:]

    def by_truth(policies: list[Array]) -> dict[str, Any]:
        return {"suboptimality": float(np.mean([bandit.regrets(arms, n) for arms in policies]))}

    least = float(coverage[:n].min())
    facts = {"kappa": 1 / least if least else math.inf, "tested": tested}
    offered = bandit.offered(slice(n, n + tested))
    return Split(played[:n], contexts, offered, "suboptimality", by_truth, facts)
