"""Neural-LinUCB's Figure 1, once for each reading of when the baselines start to train."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bandit_bench.report.curves import Look, curves, usual_look
from bandit_bench.report.groups import Group, Panel, only
from bandit_bench.report.sections import Plot
from bandit_bench.studies import preprint, verdicts
from bandit_bench.studies.claims import standing

_BASELINES = ("neural_linear", "neural_ucb", "neural_ts")


def _start(group: Group) -> int | None:
    reading = group.protocol == "paper" and group.algo in _BASELINES and group.built_in
    return group.header.config["algo"]["start"] if reading else None


def _early(panels: list[Panel]) -> list[Panel]:
    return only(panels, lambda group: _start(group) != 2000)


def _late(panels: list[Panel]) -> list[Panel]:
    both = [panel for panel in panels if 2000 in map(_start, panel.groups)]
    return only(both, lambda group: _start(group) in (None, 2000))


def _draw(panels: list[Panel]) -> Figure:
    def look(group: Group, panel: Panel) -> Look:
        usual = usual_look(group, panel)
        if _start(group) is None or list(map(id, standing(panel.groups, group.algo))) != [
            id(group)
        ]:
            return usual
        return usual._replace(label=f"{group.name}, trained from round {_start(group):,} (paper)")

    def under(axes: Axes, panel: Panel) -> dict[str, Line2D]:
        algos = ["neural_linucb"] * _has_preprint(panel)
        return preprint.draw_published(axes, panel, algos, "the preprint's {}, m=2000")

    return curves(panels, look, under)


def _has_preprint(panel: Panel) -> bool:
    """Under `tuned` the inputs are others, and its curve would only flatten ours."""
    first = panel.groups[0]
    return first.protocol == "paper" and len(preprint.published(first.data, "neural_linucb")) > 0


def _about(panels: list[Panel]) -> list[str]:
    lines = ["These are the five algorithms of the paper's Figure 1."]
    if any(map(_has_preprint, panels)):
        lines[0] += (
            " The broad, faint line is the published curve of the preprint, whose network is "
            "twenty times as wide as the paper's. The preprint experiment runs that setting."
        )
    if _late(panels):
        lines.append(
            "The paper trains from round 2000, and may mean that for Neural-LinUCB alone, as "
            "above, or for every network, as in the next figure. The verdicts weigh both."
        )
    return lines + verdicts.found(panels)


OPENING = [Plot("regret", _early, _draw, _about), Plot("regret_late_start", _late, _draw)]
