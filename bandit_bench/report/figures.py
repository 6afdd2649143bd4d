"""One figure for each metric: a panel for each problem, with means and 95% bands."""

import io
import itertools
import logging
import math
import re
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends import backend_agg, backend_pdf  # noqa: F401  # not left to the last moment
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from bandit_bench.report.groups import Group, Panel
from bandit_bench.report.statistics import half_widths, interval
from bandit_bench.report.style import METRICS, colour

log = logging.getLogger(__name__)

SUFFIXES = ("png", "pdf")
_MOST_PANELS, _MOST_CURVES, _MOST_ROWS = 36, 9, 40
_DASHES: list[Any] = ["-", (0, (5, 2)), (0, (1, 1.3)), (0, (5, 1.5, 1, 1.5)), (0, (9, 2))]
_SHADES = [0.0, -0.35, 0.3, -0.65, -0.9]  # towards white if positive, and black if negative
_STYLE: Any = {
    "text.parse_math": False,  # a user's $ is a dollar sign
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def render(draw: Callable[[], Figure], stem: str) -> dict[str, bytes]:
    """The contents of stem.png and stem.pdf."""
    files = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        figure = draw()
        for suffix, metadata in zip(SUFFIXES, (None, {"CreationDate": None}), strict=True):
            figure.savefig(content := io.BytesIO(), format=suffix, dpi=150, metadata=metadata)
            files[f"{stem}.{suffix}"] = content.getvalue()
            figure.set_layout_engine("none")  # laying out is half the cost, and is done
    codes = re.findall(r"Glyph (\d+) ", " ".join(str(each.message) for each in caught))
    if lacking := "".join(chr(int(code)) for code in dict.fromkeys(codes)):
        log.warning(
            f"warning: the plot's font lacks {lacking!r}, so {stem}.png shows boxes there. Name a "
            "font that has them as font.family in a matplotlibrc file"
        )
    return files


def curves(every: list[Panel]) -> Figure:
    panels = every[:_MOST_PANELS]
    crowded = any(_as_dots(panel) for panel in panels)
    count = len(panels)
    columns = {4: 2, 14: 4}.get(count, min(count, 2 if crowded else 3 if count <= 9 else 4))
    rows = math.ceil(count / columns)
    longest = min(_MOST_ROWS, max(len(panel.groups) for panel in panels))
    size = (7.2, max(3.2, 1 + 0.24 * longest)) if crowded else (4.6, 3.4)
    figure = Figure((max(5.6, size[0] * columns), size[1] * rows), layout="constrained")
    legends = []
    for index, panel in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, index)
        axes.set_title(textwrap.fill(panel.title, 50))
        if _as_dots(panel):
            _dots(axes, panel)
        else:
            labels = [textwrap.fill(group.legend, 55) for group in panel.groups]
            legends.append((axes, _curves(axes, panel), labels))
    # Labels are given by hand, because Matplotlib hides those that start with an underscore.
    if count == len(legends) > 1 and all(each[2] == legends[0][2] for each in legends):
        _, lines, labels = legends[0]
        widest = max(len(line) for label in labels for line in label.splitlines())
        across = int(np.clip(13 * figure.get_figwidth() // widest, 1, 3))  # letters to an inch
        figure.legend(lines, labels, loc="outside upper center", ncols=across, fontsize=9)
    else:
        for axes, lines, labels in legends:
            axes.legend(lines, labels, loc="best")
    cut = [f"These are the first {count} of {len(every)} panels."] * (count < len(every))
    if notes := _notes(panels) + cut:
        figure.supxlabel("\n".join(notes), fontsize=7.5)
    return figure


def _as_dots(panel: Panel) -> bool:
    return len(panel.groups) > _MOST_CURVES


def _curves(axes: Axes, panel: Panel) -> list[Line2D]:
    # An untagged group comes first among those of its colour, so that it looks alike in all panels.
    ranked = sorted(panel.groups, key=lambda group: bool(group.header.config["tag"]))
    lines = []
    for group in panel.groups:
        base = colour(group.algo)
        alike = [id(other) for other in ranked if colour(other.algo) == base]
        variant = alike.index(id(group))
        shade = _shaded(base, _SHADES[variant % len(_SHADES)])
        rounds, values = group.curves()
        mean = values.mean(axis=0)
        dashes = _DASHES[(variant + variant // len(_DASHES)) % len(_DASHES)]
        marker = "" if panel.metric == "regret" and len(rounds) > 1 else "."
        lines += axes.plot(rounds, mean, color=shade, ls=dashes, lw=1.5, marker=marker)
        if panel.metric != "value":  # there, seeds only split one log again
            half = half_widths(values)
            axes.fill_between(rounds, mean - half, mean + half, color=shade, alpha=0.15, lw=0)
    axes.set_ylabel(METRICS[panel.metric])
    if panel.metric == "regret":
        axes.set_xlabel("round")
        axes.set_xlim(left=0)
        axes.locator_params(axis="x", nbins=5)
    else:
        axes.set_xlabel("records in the log")
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    if panel.metric != "value":
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.grid(alpha=0.25, lw=0.5)
    return lines


def _dots(axes: Axes, panel: Panel) -> None:
    """Too many curves to tell apart: the end of each, with its interval."""
    groups: list[Group] = panel.groups[:_MOST_ROWS]
    for row, group in enumerate(groups):
        mean, half = interval(group.outcome)
        axes.errorbar(mean, row, xerr=np.nan_to_num(half), fmt="o", color=colour(group.algo), ms=4)
    labels = [textwrap.shorten(group.legend, 70, placeholder="...") for group in groups]
    axes.set_yticks(range(len(groups)), labels, fontsize=8)
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.set_xlim(left=0 if panel.metric != "value" else None)
    shown = f" (the first {len(groups)} settings)" * (len(groups) < len(panel.groups))
    axes.set_xlabel(f"final {METRICS[panel.metric]}{shown}")
    axes.grid(alpha=0.25, lw=0.5)


def _shaded(base: str, amount: float) -> tuple[float, ...]:
    return tuple(part + abs(amount) * ((amount > 0) - part) for part in to_rgb(base))


def _notes(panels: list[Panel]) -> list[str]:
    groups = itertools.chain.from_iterable(panel.groups for panel in panels)
    return list(
        dict.fromkeys(
            f"{group.legend}: only {group.rounds:,} of {asked:,} rounds fitted in the time allowed"
            for group in groups
            if (asked := group.header.about.get("rounds_asked"))
        )
    )
