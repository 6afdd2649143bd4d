"""Pictures of a ranking: the critical-difference diagram, and regret against seconds."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from bandit_bench.report.figures import panel_columns, sized
from bandit_bench.report.ranking import Grid


def critical_differences(grids: dict[str, Grid]) -> Figure:
    """The best is on the left. A bar joins algorithms that the test cannot tell apart."""
    sides = panel_columns(2)  # on which names stand
    heights = [1.2 + 0.22 / sides * len(g.ranks) + 0.09 * len(_cliques(g)) for g in grids.values()]
    figure = sized(7.5, sum(heights), squeeze=False)
    rows = figure.subplots(len(grids), squeeze=False, height_ratios=heights)
    for (axes,), (title, grid) in zip(rows, grids.items(), strict=True):
        _diagram(axes, grid, sides)
        axes.set_title(title)
    return figure


def _cliques(grid: Grid) -> list[tuple[float, float]]:
    ranks = grid.ranks.to_numpy()
    lasts = np.searchsorted(ranks, ranks + grid.critical_difference, side="right") - 1
    longest = np.diff(lasts, prepend=-1) > 0
    return [(ranks[i], ranks[last]) for i, last in enumerate(lasts) if longest[i] and last > i]


def _diagram(axes: Axes, grid: Grid, sides: int) -> None:
    count, cliques = len(grid.ranks), _cliques(grid)
    for row, ends in enumerate(cliques):
        axes.plot(np.add(ends, [-count / 200, count / 200]), [0.5 + 0.45 * row] * 2, "k", lw=2.5)
    top, half, margin = 0.9 + 0.45 * len(cliques), -(-count // sides), count / 30
    for place, (name, rank) in enumerate(grid.ranks.items()):
        left, ink = place < half, grid.groups[name].iloc[0].colour
        y, x = top + (place if left else count - 1 - place), 1 - margin if left else count + margin
        axes.plot([rank, rank, x], [0, y, y], color=ink, lw=1, clip_on=False, zorder=1)
        label = f" {textwrap.shorten(name, 40, placeholder='...')} ({rank:.2f}) "
        axes.text(x, y, label, ha="right" if left else "left", va="center")
    axes.set(xlim=(1 - margin, count + margin), ylim=(top + half - 0.5, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, 1 + count // (10 * sides)))
    axes.set_xlabel(f"mean rank (CD = {grid.critical_difference:.2f})")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    for side, spine in axes.spines.items():
        spine.set_visible(side == "top")


def frontier(grid: Grid) -> Figure:
    narrow, count = panel_columns(2) == 1, len(grid.ranks)
    figure = sized(7.0, 2.8 + 0.1 * count if narrow else max(3.6, 0.2 * count), squeeze=False)
    axes, relative = figure.add_subplot(), grid.relative.notna().all()
    scores = grid.relative if relative else grid.ranks
    steps = grid.seconds[grid.frontier], scores[grid.frontier]
    lines = {"the frontier": axes.step(*steps, where="post", color="0.6", ls=":", zorder=1)[0]}
    for place, name in enumerate(scores.sort_values().index):
        marker, ink = "osv^DPX<>"[place % 9], grid.groups[name].iloc[0].colour
        (lines[name],) = axes.plot(grid.seconds[name], scores[name], marker, color=ink)
    axes.set(xscale="log", yscale="log" if relative else "linear", xlabel="mean seconds a run")
    axes.set_ylabel(f"{grid.metric} relative to the best" if relative else "mean rank")
    for axis, spread in ((axes.xaxis, grid.seconds), (axes.yaxis, scores))[: 1 + relative]:
        ratio = spread.max() / spread.min()
        ticks = (1, 1.2, 1.5, 2, 3, 4, 6, 8) if ratio < 4 else (1, 3) if ratio < 300 else (1,)
        axis.set_major_locator(LogLocator(subs=ticks))
        axis.set_major_formatter(FormatStrFormatter("%g"))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25, lw=0.5)
    where: Any = "outside lower center" if narrow else "outside right upper"
    figure.legend(
        lines.values(), [textwrap.fill(x, 24) for x in lines], loc=where, ncols=1 + narrow
    )
    return figure
