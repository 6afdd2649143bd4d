"""The Neural-LinUCB paper's Figure 2: regret at five widths."""

import matplotlib
from matplotlib.figure import Figure

from bandit_bench.report.curves import Look, curves, usual_look
from bandit_bench.report.groups import Group, Panel, grouped
from bandit_bench.report.sections import Plot
from bandit_bench.report.statistics import interval
from bandit_bench.studies import verdicts
from bandit_bench.studies.claims import listed
from bandit_bench.studies.neural_linucb import size


def _networks(panels: list[Panel]) -> list[Group]:
    groups = (group for panel in panels for group in panel.groups)
    return [group for group in groups if group.algo == "neural_linucb" and group.built_in]


def _name(group: Group) -> str:
    """As in the paper: the widths of the hidden layers before the last."""
    (m, layers), eta = size(group), group.header.about["changed"].get("algo.eta")
    return f"({', '.join([str(m)] * (layers - 1))})" + (f" with η={eta:g}" if eta else "")


def _draw(panels: list[Panel]) -> Figure:
    sizes = sorted(set(map(size, _networks(panels))))

    def look(group: Group, panel: Panel) -> Look:
        networks = _networks([panel])
        dated = len({each.version for each in networks}) > 1
        names = {id(each): _name(each) + f", version {each.version}" * dated for each in networks}
        if id(group) not in names or len(set(names.values())) < len(names):
            return usual_look(group, panel)
        depth = 0.85 * (1 - sizes.index(size(group)) / max(1, len(sizes) - 1))
        return Look(f"width {names[id(group)]}", matplotlib.colormaps["viridis"](depth))

    return curves(panels, look)


def _about(panels: list[Panel]) -> list[str]:
    lines = [
        "This is Neural-LinUCB at each width, darker for wider. As in the paper, a network is "
        "named by its hidden layers before the last."
    ]
    for panel in panels:
        for groups in grouped(sorted(_networks([panel]), key=size), lambda group: group.version):
            ends = listed([f"{interval(group.outcome)} at {_name(group)}" for group in groups])
            setting = f"protocol={groups[0].protocol} of version {groups[0].version}"
            lines.append(f"Under {setting}, regret on {panel.title} ends at {ends}.")
    if any("η" in _name(g) and g.protocol == "paper" for g in _networks(panels)):
        lines.append(
            "The paper multiplies the last layer by √m, so the loss curves more steeply in a wider "
            "network. At a width of 10000 its step of 1e-5 diverges in the first training. That "
            "curve has a smaller η, and so gets no verdict."
        )
    return lines + verdicts.found(panels)


OPENING = [Plot("regret", list, _draw, _about)]
