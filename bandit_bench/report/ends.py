"""A panel with too many curves to tell apart: a row for each, with its end and its band."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from bandit_bench.report.groups import Panel
from bandit_bench.report.statistics import FEW_SEEDS, interval
from bandit_bench.report.style import HIGHER_IS_BETTER, METRICS

MOST_ROWS, MOST_LETTERS = 40, 80
_WIDE = 20  # the worst mean over the best, from which the axis is logarithmic


def shared_rows(panels: list[Panel]) -> list[str] | None:
    """The labels of every panel, if the panels are alike enough for one column of them to do."""
    labels = sorted(([group.legend for group in each.groups] for each in panels), key=len)[::-1]
    every = [*dict.fromkeys(label for own in labels for label in own)]
    distinct = all(len(set(own)) == len(own) for own in labels)
    alike = len(panels) > 1 and distinct and len(every) <= min(MOST_ROWS, 1.5 * len(labels[-1]))
    return every if alike else None


def draw(axes: Axes, panel: Panel, rows: list[str] | None, labelled: bool) -> None:
    groups = panel.groups[:MOST_ROWS]
    for place, group in enumerate(groups):
        row, values = rows.index(group.legend) if rows else place, group.outcome
        outcome, few = interval(values), len(values) < FEW_SEEDS
        low, high = (values.min(), values.max()) if few else (outcome.low, outcome.high)
        if panel.metric == "value":
            low, high = (group.measure(f"value_{end}").mean() for end in ("low", "high"))
        axes.plot([low, outcome.mean, high], [row] * 3, "o-", c=group.colour, ms=4, markevery=[1])
    names = rows or [group.legend for group in groups]
    labels = [textwrap.shorten(name, MOST_LETTERS, placeholder="...") * labelled for name in names]
    axes.set_yticks(range(len(names)), labels, fontsize="small")
    axes.set_ylim(len(names) - 0.5, -0.5)
    _scale(axes, [group.outcome.mean() for group in groups], panel.metric)
    shown = f" (the first {len(groups)} settings)" * (len(groups) < len(panel.groups))
    axes.set_xlabel(f"final {METRICS[panel.metric]}{shown}", loc="right")
    axes.title.set(x=1, ha="right")  # in a narrow figure, the only room is above the names
    axes.grid(alpha=0.25, lw=0.5)


def _scale(axes: Axes, means: list[float], metric: str) -> None:
    if metric not in HIGHER_IS_BETTER and 0 < _WIDE * min(means) < max(means):
        axes.set(xscale="log", xlim=(min(means) / 2, max(means) * 2))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.locator_params(axis="x", nbins=3)
        if metric not in HIGHER_IS_BETTER:
            axes.update_datalim([(0, 0)])  # so that the margin is a share of the whole axis
            axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(
        lambda x, _: f"{x / 1000:,.10g}k" if x >= 10_000 else f"{x:,.10g}"
    )
