"""The claims of the Neural-LinUCB paper."""

from collections.abc import Iterator

from bandit_bench.report.groups import Group, Panel, grouped
from bandit_bench.report.statistics import Interval, interval
from bandit_bench.report.style import title
from bandit_bench.studies.claims import MARGIN, Finding, at_most, compare, standing

CHEAPER = 13 / 2  # "about 13 times" is taken to mean at least half of that
ROUNDS = 15_000
_DATA = ("statlog", "magic", "covertype", "mnist")
_NEURAL = ("neural_linucb", "neural_linear", "neural_ucb", "neural_ts")
_SIZES = {(100, 2), (1000, 2), (10_000, 2), (10_000, 3), (10_000, 4)}  # m and L, in Figure 2


def findings(panels: list[Panel]) -> Iterator[Finding]:
    for panel in (panel for panel in panels if panel.metric == "regret"):
        for groups in grouped(panel.groups, lambda group: (group.protocol, group.rounds)):
            if groups[0].protocol != "preprint":
                yield from _cost(panel.title, groups)
                yield from _regret(panel.title, [g for g in groups if g.experiment != "table2"])


def size(group: Group) -> tuple[int, int]:
    return group.header.config["algo"]["m"], group.header.config["algo"]["L"]


def _cost(data: str, groups: list[Group]) -> Iterator[Finding]:
    plain = [group for group in groups if group.header.config["implementation"] == "plain"]
    ours, theirs = standing(plain, "neural_linucb"), standing(plain, "neural_ucb")
    if ours and theirs and (first := ours[0]).data == "mnist":
        ratios = theirs[0].measure("select_seconds") / first.measure("select_seconds")
        mean, half = ratio = interval(ratios.dropna())
        yield Finding(
            "Neural-LinUCB's selection is about 13 times cheaper",
            data,
            first.protocol,
            at_most(Interval(-mean, half), -CHEAPER),
            f"NeuralUCB's selection takes {ratio} times as long",
            first.protocol == "paper" and first.rounds >= 100,  # as many as the paper times
        )


def _regret(data: str, groups: list[Group]) -> Iterator[Finding]:
    speaks = all((g.protocol, g.rounds) == ("paper", ROUNDS) and g.data in _DATA for g in groups)
    for algo in _NEURAL:
        claim = f"{title('algo', algo)} beats LinUCB"
        yield from compare(claim, data, standing(groups, algo), standing(groups, "linucb"), speaks)
    ours, theirs = standing(groups, "neural_linucb"), standing(groups, "neural_ucb")
    yield from compare(
        "Neural-LinUCB is comparable to NeuralUCB", data, ours, theirs, speaks, MARGIN
    )

    # What `tuned` means changes between versions, so each is compared with itself.
    for same in grouped(groups, lambda group: group.protocol == "tuned" and group.version):
        widths = sorted(standing(same, "neural_linucb", ("algo.m", "algo.L")), key=size)
        for wider in (group for group in widths if size(group) > size(widths[0])):
            theirs_too = wider.data == "statlog" and {size(wider), size(widths[0])} <= _SIZES
            claim = "wider is no worse: m={}, L={}".format(*size(wider))
            yield from compare(claim, data, [wider], widths[:1], speaks and theirs_too, MARGIN)
