"""The claims of NeuraLCB's slides."""

from collections.abc import Iterator

from bandit_bench.report.groups import Group, Panel, grouped
from bandit_bench.report.statistics import interval, number
from bandit_bench.report.style import title
from bandit_bench.studies.claims import Finding, at_most, compare, margin, standing

OFFLINE_MARGIN = 0.01  # an adaptive log may have this much more sub-optimality, if that is larger
LINEAR = 1.2  # the largest exponent of n that counts as linear


def findings(groups: list[Group]) -> Iterator[Finding]:
    ours = standing(groups, "neuralcb") if groups[0].metric == "suboptimality" else []
    yield from compare("pessimism beats greedy", ours, standing(groups, "neural_greedy"), None)
    yield from compare("neural beats linear", ours, standing(groups, "lin_lcb"), None)
    for group in ours:
        exponent = interval(group.measure("cost_exponent").dropna())
        evidence = f"time grows as n to the power {exponent}"
        yield Finding("cost is linear in n", at_most(exponent, LINEAR), evidence, group)


def on_adaptive_logs(panels: list[Panel]) -> Iterator[tuple[str, Finding]]:
    groups = [
        group for panel in panels if panel.metric == "suboptimality" for group in panel.groups
    ]

    def setting(group: Group) -> object:
        return repr(group.header.config | {"behaviour": None}), group.header.table

    for same in grouped(standing(groups, "neuralcb"), setting):
        by_name = {group.header.config["behaviour"]["name"]: group for group in same}
        if {"adaptive", "near_optimal"} <= by_name.keys():
            adaptive, fixed = by_name["adaptive"], by_name["near_optimal"]
            difference, allowed = adaptive.minus(fixed), max(OFFLINE_MARGIN, margin(fixed))
            evidence = f"adaptive minus near_optimal: {difference} (margin {number(allowed)})"
            finding = Finding(
                "adaptive logs work as well", at_most(difference, allowed), evidence, fixed
            )
            yield title("data", fixed.header.config["data"]["name"]), finding
