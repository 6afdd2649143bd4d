"""How a claim is judged from runs: by a 95% interval, paired by seed."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bandit_bench.report.groups import Group
from bandit_bench.report.statistics import Interval, number

HOLDS, FAILS, UNDECIDED, DEPENDS = "holds", "does not hold", "undecided", "depends on the reading"
MARGIN = 0.10  # "comparable" and "no worse" allow this much more regret than the other has
_READINGS = {"algo.start": (0, 2000), "algo.replay": ("epoch", "history")}


class Finding(NamedTuple):
    claim: str
    verdict: str
    evidence: str
    group: Group  # one that it rests on


def at_most(estimate: Interval, limit: float) -> str:
    return HOLDS if estimate.high <= limit else FAILS if estimate.low > limit else UNDECIDED


def below_zero(estimate: Interval) -> str:
    return HOLDS if estimate.high < 0 else FAILS if estimate.low >= 0 else UNDECIDED


def standing(groups: list[Group], algo: str, free: tuple[str, ...] = ()) -> list[Group]:
    """The groups that stand for an algorithm: at its defaults, as tuned, or in another reading."""

    def stands(group: Group) -> bool:
        about, paper = group.header.about, group.protocol == "paper"
        changes = [(key, value) for key, value in about["changed"].items() if key not in free]
        if "tuning" in about and not paper:
            return True
        return all(paper and value in _READINGS.get(key, ()) for key, value in changes)

    return [group for group in groups if group.algo == algo and group.built_in and stands(group)]


def compare(
    claim: str, firsts: list[Group], seconds: list[Group], allow: Callable[[Group], float] | None
) -> Iterator[Finding]:
    """One finding over every reading of the two algorithms."""
    outcomes, evidence = set(), []
    for first, second in itertools.product(firsts, seconds):
        difference = first.minus(second)
        if not np.isnan(difference.mean):
            outcomes.add(at_most(difference, allow(second)) if allow else below_zero(difference))
            allowed = f" (margin {number(allow(second))})" if allow else ""
            evidence.append(f"{first.label} minus {second.label}: {difference}{allowed}")
    if outcomes:
        verdict = outcomes.pop() if len(outcomes) == 1 else DEPENDS
        if verdict == DEPENDS and firsts[0].protocol != "paper":
            verdict = UNDECIDED
        yield Finding(claim, verdict, "; ".join(evidence), firsts[0])


def margin(group: Group) -> float:
    return MARGIN * float(group.outcome.mean())
