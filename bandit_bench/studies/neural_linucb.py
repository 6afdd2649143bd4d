"""The claims of the Neural-LinUCB paper."""

from collections.abc import Iterator

from bandit_bench.report.groups import Group
from bandit_bench.report.statistics import Interval, interval
from bandit_bench.report.style import title
from bandit_bench.studies.claims import Finding, at_most, compare, margin, standing

CHEAPER = 13 / 2  # "about 13 times" is taken to mean at least half of that
_NEURAL = ("neural_linucb", "neural_linear", "neural_ucb", "neural_ts")


def findings(groups: list[Group]) -> Iterator[Finding]:
    plain = [group for group in groups if group.header.config["implementation"] == "plain"]
    ours, theirs = standing(plain, "neural_linucb"), standing(plain, "neural_ucb")
    if ours and theirs and ours[0].header.config["data"]["name"] == "mnist":
        ratios = theirs[0].measure("select_seconds") / ours[0].measure("select_seconds")
        mean, half = ratio = interval(ratios.dropna())
        verdict = at_most(Interval(-mean, half), -CHEAPER)
        evidence = f"NeuralUCB's selection takes {ratio} times as long"
        yield Finding(
            "Neural-LinUCB's selection is about 13 times cheaper", verdict, evidence, ours[0]
        )

    groups = [group for group in groups if group.experiment != "table2"]
    for algo in _NEURAL:
        claim = f"{title('algo', algo)} beats LinUCB"
        yield from compare(claim, standing(groups, algo), standing(groups, "linucb"), None)
    ours, theirs = standing(groups, "neural_linucb"), standing(groups, "neural_ucb")
    yield from compare("Neural-LinUCB is comparable to NeuralUCB", ours, theirs, margin)

    def size(group: Group) -> tuple[int, int]:
        return group.header.config["algo"]["m"], group.header.config["algo"]["L"]

    widths = sorted(standing(groups, "neural_linucb", ("algo.m", "algo.L")), key=size)
    for wider in (group for group in widths if size(group) > size(widths[0])):
        yield from compare(
            "wider is no worse: m={}, L={}".format(*size(wider)), [wider], widths[:1], margin
        )
