"""The steps from the paper's Neural-LinUCB to ours."""

import itertools

from bandit_bench.report.curves import curves
from bandit_bench.report.groups import Panel
from bandit_bench.report.sections import Plot
from bandit_bench.report.statistics import interval
from bandit_bench.studies.claims import listed


def _about(panels: list[Panel]) -> list[str]:
    lines = ["Each numbered step keeps the changes above it."]
    for panel in panels:
        if len(steps := [group for group in panel.groups if group.name[:2].isdigit()]) > 1:
            pairs = sorted(itertools.pairwise(steps), key=lambda pair: pair[1].minus(pair[0]).mean)
            best = listed([f'"{after.name}"' for _, after in pairs[:3]])
            lines.append(
                f"On {panel.title}, regret goes from {interval(steps[0].outcome)} to "
                f"{interval(steps[-1].outcome)}. The steps that lower it most are {best}."
            )
    return lines


OPENING = [Plot("regret", list, curves, _about)]
