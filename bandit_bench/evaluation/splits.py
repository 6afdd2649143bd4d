"""A log to learn from, other rows to act on, and a judge of the arms chosen there."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.judge import Candidate, Judge
from bandit_bench.interface import Array, Records
from bandit_bench.worlds import World
from bandit_bench.worlds.logs import Log

_TEST_ROWS = 10_000  # at the most, for a simulated log
_HELD_OUT_ROWS = 200_000  # at the most, for a user's
Mixture = list[Array]  # the arms of each policy in it


@dataclass(frozen=True)
class Split:
    log: Records
    contexts: Array  # of the held-out rows
    offered: Array | None  # there
    metric: str
    judge: Callable[[list[Mixture]], list[dict[str, Any]]]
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
        return _split_log(world, rounds, rng)

    same_draw = copy.deepcopy(rng)
    bandit, view = world.bandit(n, rng, tested), None
    if behaviour.adaptive and (unit := world.encoded("unit")) is not world:
        view = unit.bandit(n, same_draw, tested).contexts[:n]
    # A simulator's later contexts depend on its arms, so the behaviour plays those rounds too.
    played, coverage = behaviour.log(bandit, n + tested * bandit.live, rng, view)
    contexts = played.contexts[n:] if bandit.live else bandit.contexts[n:]

    def by_truth(mixtures: list[Mixture]) -> list[dict[str, Any]]:
        regrets = ([bandit.regrets(arms, n) for arms in mixture] for mixture in mixtures)
        return [{"suboptimality": float(np.mean(each))} for each in regrets]

    least = float(coverage[:n].min())
    facts = {"kappa": 1 / least if least else math.inf, "tested": tested}
    offered = bandit.offered(slice(n, n + tested))
    return Split(played[:n], contexts, offered, "suboptimality", by_truth, facts)


def rows_apart(log: Log, rounds: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows to learn from, and the held-out ones, none of which repeats one of the first."""
    n, tested = sizes(log, rounds)
    learned, held_out = np.split(log.ordered(n + tested, rng), [n])
    if (units := log.table.units) is not None:
        held_out = held_out[~np.isin(units[held_out], units[learned])]
    if not len(held_out):
        raise BenchError("every held-out row repeats one that is learned from: shuffle the log")
    return learned, held_out


def _split_log(log: Log, rounds: int, rng: np.random.Generator) -> Split:
    learned, rows = rows_apart(log, rounds, rng)
    judge, held_out = Judge(log, rng), log.records(rows)

    def by_estimate(mixtures: list[Mixture]) -> list[dict[str, Any]]:
        return judge(rows, [Candidate.taking(*mixture) for mixture in mixtures])

    records = log.records(learned, judge.propensities(learned))
    return Split(records, held_out.contexts, held_out.offered, "value", by_estimate, {})
