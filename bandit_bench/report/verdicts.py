"""Each claim of the two papers, judged from the runs by a 95% interval paired by seed."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from bandit_bench.report.groups import Group, Panel, grouped
from bandit_bench.report.statistics import Interval, interval, number
from bandit_bench.report.style import algorithm_name, data_name

HOLDS, FAILS, UNDECIDED, DEPENDS = "holds", "does not hold", "undecided", "depends on the reading"
MARGIN = 0.10  # "comparable" and "no worse" allow this much more regret than the other has
OFFLINE_MARGIN = 0.01  # and an adaptive log this much more sub-optimality, if that is larger
_CHEAPER = 13 / 2  # "about 13 times" is taken to mean at least half of that
_LINEAR = 1.2  # the largest exponent of n that counts as linear
_PAPER_ROUNDS = 15_000
_READINGS = {"algo.start": (0, 2000), "algo.replay": ("epoch", "history")}
_NEURAL = ("neural_linucb", "neural_linear", "neural_ucb", "neural_ts")

RULES = (
    "A claim holds if the whole 95% interval of the paired difference supports it, does not hold "
    "if the whole interval is against it, and is otherwise undecided. Comparable and no worse mean "
    f"at most {MARGIN:.0%} more regret (for adaptive logs, {MARGIN:.0%} or {OFFLINE_MARGIN} more "
    f"sub-optimality). About 13 times means at least {_CHEAPER}, on the plain transcriptions. "
    f"Linear means that learning time grows as n to a power of at most {_LINEAR}. Only runs under "
    "protocol=paper, at full length, speak for a paper."
)


class Finding(NamedTuple):
    claim: str
    verdict: str
    evidence: str
    group: Group  # one that it rests on


def at_most(estimate: Interval, limit: float) -> str:
    return HOLDS if estimate.high <= limit else FAILS if estimate.low > limit else UNDECIDED


def below_zero(estimate: Interval) -> str:
    return HOLDS if estimate.high < 0 else FAILS if estimate.low >= 0 else UNDECIDED


def verdicts(panels: list[Panel]) -> pd.DataFrame:
    found = [
        (panel.title, finding)
        for panel in panels
        for groups in grouped(panel.groups, lambda group: (group.protocol, group.rounds))
        for finding in (_online(groups) if panel.metric == "regret" else _offline(groups))
    ]
    found += _adaptive(panels)
    found.sort(key=lambda pair: pair[1].group.protocol)
    return pd.DataFrame(
        {
            "claim": finding.claim,
            "protocol": finding.group.protocol,
            "data": title,
            "verdict": finding.verdict,
            "evidence": finding.evidence,
            "speaks for the paper": "yes" if _speaks(finding) else "no",
        }
        for title, finding in found
    )


def _speaks(finding: Finding) -> bool:
    group = finding.group
    full = group.rounds >= _PAPER_ROUNDS or group.header.config["implementation"] == "plain"
    offline_full = group.metric == "suboptimality" and group.rounds >= 6_000  # Mushroom's log
    return group.protocol == "paper" and (full or offline_full)


def _standing(groups: list[Group], algo: str, free: tuple[str, ...] = ()) -> list[Group]:
    """The groups that stand for an algorithm: at its defaults, as tuned, or in another reading."""

    def stands(group: Group) -> bool:
        about, paper = group.header.about, group.protocol == "paper"
        changes = [(key, value) for key, value in about["changed"].items() if key not in free]
        if "tuning" in about and not paper:
            return True
        return all(paper and value in _READINGS.get(key, ()) for key, value in changes)

    return [group for group in groups if group.algo == algo and group.built_in and stands(group)]


def _duel(
    claim: str, firsts: list[Group], seconds: list[Group], margin: Callable[[Group], float] | None
) -> Iterator[Finding]:
    """One finding over every reading of the two algorithms."""
    outcomes, evidence = set(), []
    for first, second in itertools.product(firsts, seconds):
        difference = first.minus(second)
        if not np.isnan(difference.mean):
            outcomes.add(at_most(difference, margin(second)) if margin else below_zero(difference))
            allowed = f" (margin {number(margin(second))})" if margin else ""
            evidence.append(f"{first.label} minus {second.label}: {difference}{allowed}")
    if outcomes:
        verdict = outcomes.pop() if len(outcomes) == 1 else DEPENDS
        if verdict == DEPENDS and firsts[0].protocol != "paper":
            verdict = UNDECIDED
        yield Finding(claim, verdict, "; ".join(evidence), firsts[0])


def _share(group: Group) -> float:
    return MARGIN * float(group.outcome.mean())


def _online(groups: list[Group]) -> Iterator[Finding]:
    plain = [group for group in groups if group.header.config["implementation"] == "plain"]
    ours, theirs = _standing(plain, "neural_linucb"), _standing(plain, "neural_ucb")
    if ours and theirs and ours[0].header.config["data"]["name"] == "mnist":
        ratios = theirs[0].measure("select_seconds") / ours[0].measure("select_seconds")
        mean, half = ratio = interval(ratios.dropna())
        verdict = at_most(Interval(-mean, half), -_CHEAPER)
        evidence = f"NeuralUCB's selection takes {ratio} times as long"
        yield Finding(
            "Neural-LinUCB's selection is about 13 times cheaper", verdict, evidence, ours[0]
        )

    groups = [group for group in groups if group.header.about.get("experiment") != "table2"]
    for algo in _NEURAL:
        claim = f"{algorithm_name(algo)} beats LinUCB"
        yield from _duel(claim, _standing(groups, algo), _standing(groups, "linucb"), None)
    ours, theirs = _standing(groups, "neural_linucb"), _standing(groups, "neural_ucb")
    yield from _duel("Neural-LinUCB is comparable to NeuralUCB", ours, theirs, _share)

    def size(group: Group) -> tuple[int, int]:
        return group.header.config["algo"]["m"], group.header.config["algo"]["L"]

    widths = sorted(_standing(groups, "neural_linucb", ("algo.m", "algo.L")), key=size)
    for wider in (group for group in widths if size(group) > size(widths[0])):
        yield from _duel(
            "wider is no worse: m={}, L={}".format(*size(wider)), [wider], widths[:1], _share
        )


def _offline(groups: list[Group]) -> Iterator[Finding]:
    ours = _standing(groups, "neuralcb") if groups[0].metric == "suboptimality" else []
    yield from _duel("pessimism beats greedy", ours, _standing(groups, "neural_greedy"), None)
    yield from _duel("neural beats linear", ours, _standing(groups, "lin_lcb"), None)
    for group in ours:
        exponent = interval(group.measure("cost_exponent").dropna())
        evidence = f"time grows as n to the power {exponent}"
        yield Finding("cost is linear in n", at_most(exponent, _LINEAR), evidence, group)


def _adaptive(panels: list[Panel]) -> Iterator[tuple[str, Finding]]:
    groups = [
        group for panel in panels if panel.metric == "suboptimality" for group in panel.groups
    ]

    def setting(group: Group) -> object:
        return repr(group.header.config | {"behaviour": None}), group.header.table

    for same in grouped(_standing(groups, "neuralcb"), setting):
        by_name = {group.header.config["behaviour"]["name"]: group for group in same}
        if {"adaptive", "near_optimal"} <= by_name.keys():
            adaptive, fixed = by_name["adaptive"], by_name["near_optimal"]
            difference, margin = adaptive.minus(fixed), max(OFFLINE_MARGIN, _share(fixed))
            evidence = f"adaptive minus near_optimal: {difference} (margin {number(margin)})"
            finding = Finding(
                "adaptive logs work as well", at_most(difference, margin), evidence, fixed
            )
            yield data_name(fixed.header.config["data"]["name"]), finding
