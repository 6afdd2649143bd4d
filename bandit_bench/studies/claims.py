"""How a claim is judged from runs: by a 95% interval, paired by seed."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bandit_bench.report.groups import Group, grouped
from bandit_bench.report.statistics import Interval, interval, number

HOLDS, FAILS, UNDECIDED, DEPENDS = "holds", "does not hold", "undecided", "depends on the reading"
MARGIN = 1.1  # "comparable" and "no worse" allow so many times the other's regret
_READINGS = {"algo.start": (0, 2000), "algo.replay": ("epoch", "history")}


class Finding(NamedTuple):
    claim: str
    data: str
    protocol: str
    verdict: str
    evidence: str
    speaks: bool  # for the paper: it rests on the paper's data and settings alone


def at_most(estimate: Interval, limit: float) -> str:
    return HOLDS if estimate.high <= limit else FAILS if estimate.low > limit else UNDECIDED


def below_zero(estimate: Interval) -> str:
    return HOLDS if estimate.high < 0 else FAILS if estimate.low >= 0 else UNDECIDED


def standing(groups: list[Group], algo: str, free: tuple[str, ...] = ()) -> list[Group]:
    """The groups that stand for an algorithm: at its defaults, as tuned, or in another reading."""

    def stands(group: Group) -> bool:
        about, paper = group.header.about, group.protocol == "paper"
        changes = [(key, value) for key, value in about["changed"].items() if key not in free]
        if "tuning" in about and group.protocol == "tuned":
            return True
        return all(paper and value in _READINGS.get(key, ()) for key, value in changes)

    return [group for group in groups if group.algo == algo and group.built_in and stands(group)]


def compare(
    claim: str, data: str, firsts: list[Group], seconds: list[Group], speaks: bool, times: float = 1
) -> Iterator[Finding]:
    """Whether the first is below `times` the second, over every reading of the two."""
    outcomes, evidence = set(), []
    for first, second in itertools.product(firsts, seconds):
        a, b = first.outcome.align(second.outcome, join="inner")
        if len(a):
            difference, factor = interval(a - times * b), f"{times} × " * (times != 1)
            outcomes.add(below_zero(difference) if times == 1 else at_most(difference, 0))
            evidence.append(
                f"{first.label} minus {factor}{second.label}: {difference}, with medians of "
                f"{number(a.median())} and {number(b.median())}, and {np.sum(a < b)} of {len(a)} "
                "seeds won"
            )
    if outcomes:
        protocol, verdict = firsts[0].protocol, min(outcomes) if len(outcomes) == 1 else UNDECIDED
        if {HOLDS, FAILS} <= outcomes and protocol == "paper":
            verdict = DEPENDS
        yield Finding(claim, data, protocol, verdict, "; ".join(evidence), speaks)


def in_words(findings: Iterable[Finding]) -> list[str]:
    """An item of a list for each claim, which says where it holds."""
    claims, lines = grouped(findings, lambda finding: (finding.protocol, finding.claim)), []
    for same in claims:
        parts = []
        for verdict in (HOLDS, DEPENDS, UNDECIDED, FAILS):
            if places := [finding.data for finding in same if finding.verdict == verdict]:
                where = (
                    listed(places) if len(same) <= 4 else f"{len(places)} of {len(same)} problems"
                )
                parts.append(f"{'is ' * (verdict == UNDECIDED)}{verdict} on {where}")
        under = f" under protocol={same[0].protocol}" * (
            claims[0][0].protocol != claims[-1][0].protocol
        )
        lines.append(f'- The claim "{same[0].claim}"{under} {"; it ".join(parts)}.')
    return lines


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
