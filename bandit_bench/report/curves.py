"""The usual figure: a panel for each problem, with each group's mean curve and its band."""

import itertools
import math
import textwrap
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from bandit_bench.report.figures import panel_columns, sized
from bandit_bench.report.groups import Group, Panel, grouped
from bandit_bench.report.statistics import half_widths, interval
from bandit_bench.report.style import HIGHER_IS_BETTER, METRICS

_MOST_PANELS, _MOST_CURVES, _MOST_ROWS = 36, 9, 40
_FEW_SEEDS = 5  # with fewer, a 95% band reaches past what any run could do
_DASHES: list[Any] = ["-", (0, (5, 2)), (0, (1, 1.3)), (0, (5, 1.5, 1, 1.5)), (0, (9, 2))]
_SHADES = [0.0, -0.35, 0.3, -0.65, -0.9]  # towards white if positive, and black if negative
_MARKERS = "osv^DPX<>"


class Look(NamedTuple):
    label: str
    colour: Any
    dashes: Any = "-"


def usual_look(group: Group, panel: Panel) -> Look:
    variant = group.shade
    if max(other.shade for other in panel.groups) >= len(_SHADES):  # too many to tell apart
        variant = sum(
            other.algo == group.algo and other.shade < group.shade for other in panel.groups
        )
    amount = _SHADES[variant % len(_SHADES)]
    shade = tuple(part + abs(amount) * ((amount > 0) - part) for part in to_rgb(group.colour))
    return Look(group.legend, shade, _DASHES[(variant + variant // len(_DASHES)) % len(_DASHES)])


def curves(
    every: list[Panel],
    look: Callable[[Group, Panel], Look] = usual_look,
    under: Callable[[Axes, Panel], dict[str, Line2D]] = lambda axes, panel: {},
    recent: bool = False,
) -> Figure:
    """`under` may draw further lines in a panel, and returns them by their labels.

    With `recent`, a curve is the mean over the last fiftieth of a run's length, and not the total.
    """
    if recent:  # end points would say nothing here, so a crowded panel becomes several
        every = [part for panel in every for part in _uncrowded(panel)]
    panels = every[:_MOST_PANELS]
    count, crowded = len(panels), any(len(panel.groups) > _MOST_CURVES for panel in panels)
    columns = {4: 2, 14: 4}.get(count, min(count, 2 if crowded else 3 if count <= 9 else 4))
    rows = math.ceil(count / (columns := panel_columns(columns)))
    longest = min(_MOST_ROWS, max(len(panel.groups) for panel in panels))
    size = (7.2, max(3.2, 1 + 0.24 * longest)) if crowded else (4.6, 3.4)
    figure = sized(max(5.6, size[0] * columns), size[1] * rows, squeeze=not crowded)

    titles, legends = Counter(panel.title for panel in panels), {}
    looks = [[look(group, panel) for group in panel.groups] for panel in panels]
    fullest = max(looks, key=len)
    shared = count > 1 and not crowded and all(each in fullest for own in looks for each in own)
    for index, (panel, own) in enumerate(zip(panels, looks, strict=True), start=1):
        axes = figure.add_subplot(rows, columns, index)
        protocol = f", protocol={panel.groups[0].protocol}" * (titles[panel.title] > 1)
        axes.set_title(textwrap.fill(panel.title + protocol, 50))
        if len(panel.groups) > _MOST_CURVES:
            _dots(axes, panel)
            continue
        beneath, order = under(axes, panel), fullest if shared else own
        lines = {
            each.label: _curve(axes, group, each, order.index(each), len(order), recent)
            for group, each in zip(panel.groups, own, strict=True)
        }
        _label_axes(axes, panel, recent)
        if panel.metric == "value":
            mean = panel.groups[0].measure("log_mean_reward").mean()
            beneath = {"the log's own mean": axes.axhline(mean, color="k", ls=":", lw=1)}
        legends[axes] = lines | beneath
    if shared:
        lines = {k: v for each in sorted(legends.values(), key=len)[::-1] for k, v in each.items()}
        widest = min(55, max(map(len, lines)))
        across = int(np.clip(14 * figure.get_figwidth() // (widest + 6), 1, 3))  # letters an inch
        _legend(figure, lines, loc="outside upper center", ncols=across, fontsize="medium")
    for axes, lines in () if shared else legends.items():
        _legend(axes, lines, loc="best")
    cut = [f"These are the first {count} of {len(every)} panels."] * (count < len(every))
    if notes := _notes(panels) + cut:
        figure.supxlabel("\n".join(notes), fontsize="small")
    return figure


def _uncrowded(panel: Panel) -> list[Panel]:
    """An algorithm's curves stay together where they fit."""
    if len(panel.groups) <= _MOST_CURVES:
        return [panel]
    parts: list[list[Group]] = [[]]
    for same in grouped(panel.groups, lambda group: group.algo):
        for some in (same[i : i + _MOST_CURVES] for i in range(0, len(same), _MOST_CURVES)):
            parts += [[]] * (len(parts[-1]) + len(some) > _MOST_CURVES)
            parts[-1] += some
    return [Panel(f"{panel.title} ({i} of {len(parts)})", part) for i, part in enumerate(parts, 1)]


def _legend(owner: Axes | Figure, lines: dict[str, Line2D], **options: Any) -> None:
    # Labels are given by hand, because Matplotlib hides those that start with an underscore.
    owner.legend(lines.values(), [textwrap.fill(label, 55) for label in lines], **options)


def _curve(axes: Axes, group: Group, look: Look, place: int, places: int, recent: bool) -> Line2D:
    rounds, values = group.curves()
    if recent:
        before = np.maximum(np.arange(len(rounds)) + 1 - max(1, len(rounds) // 50), 0)
        since = rounds - np.append(0, rounds)[before]
        values = (values - np.pad(values, [(0, 0), (1, 0)])[:, before]) / since
    mean, step = values.mean(axis=0), max(1, len(rounds) // 5)
    # Each curve has its marks at rounds of its own, so that it shows where others cover it.
    marks = slice(step * (2 * place + 1) // (2 * places), None, step) if step > 2 else None
    marker: Any = {"marker": _MARKERS[place], "markevery": marks, "ms": 4}
    (line,) = axes.plot(rounds, mean, color=look.colour, ls=look.dashes, **marker)
    if group.metric != "value":
        half = half_widths(values)
        low, high = np.maximum(mean - half, -np.inf if group.metric == "reward" else 0), mean + half
        if len(values) < _FEW_SEEDS:
            low, high = values.min(axis=0), values.max(axis=0)
    elif "value_low" in group.runs[0].steps:  # seeds only split one log again, and narrow nothing
        low, high = (group.curves(f"value_{end}")[1].mean(axis=0) for end in ("low", "high"))
    else:
        return line
    axes.fill_between(rounds, low, high, color=look.colour, alpha=0.13, lw=0)
    return line


def _label_axes(axes: Axes, panel: Panel, recent: bool) -> None:
    metric = panel.metric
    name = "cost" if panel.groups[0].costs else METRICS[metric]
    axes.set_ylabel(f"recent {metric} a round" if recent else name)
    if panel.groups[0].online:
        axes.set_xlabel("round")
        axes.set_xlim(left=0)
        axes.locator_params(axis="x", nbins=5)
    else:
        axes.set_xlabel("records in the log")
        lengths = np.concatenate([group.curves()[0] for group in panel.groups])
        if panel.metric == "value":  # it may have no estimate to show
            axes.set_xlim(lengths.min() / 1.2, lengths.max() * 1.2)
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    if metric not in HIGHER_IS_BETTER:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.grid(alpha=0.25, lw=0.5)


def _dots(axes: Axes, panel: Panel) -> None:
    """Too many curves to tell apart: the end of each, with its band."""
    groups: list[Group] = panel.groups[:_MOST_ROWS]
    for row, group in enumerate(groups):
        outcome, ink = interval(values := group.outcome), group.colour
        few = len(values) < _FEW_SEEDS
        low, high = (values.min(), values.max()) if few else (outcome.low, outcome.high)
        if panel.metric == "value":
            low, high = (group.measure(f"value_{end}").mean() for end in ("low", "high"))
        axes.hlines(row, low, high, ink)
        axes.plot(outcome.mean, row, "o", color=ink, ms=4)
    labels = [textwrap.shorten(group.legend, 80, placeholder="...") for group in groups]
    axes.set_yticks(range(len(groups)), labels, fontsize="small")
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.set_xlim(left=None if panel.metric in HIGHER_IS_BETTER else 0)
    shown = f" (the first {len(groups)} settings)" * (len(groups) < len(panel.groups))
    axes.set_xlabel(f"final {METRICS[panel.metric]}{shown}")
    axes.grid(alpha=0.25, lw=0.5)


def _notes(panels: list[Panel]) -> list[str]:
    groups = list(itertools.chain.from_iterable(panel.groups for panel in panels))
    notes = [
        f"{group.legend}: only {group.rounds:,} of {asked:,} rounds fitted in the time allowed"
        for group in groups
        if (asked := group.header.about.get("rounds_asked"))
    ]
    if any(1 < len(group.runs) < _FEW_SEEDS and group.metric != "value" for group in groups):
        notes.append(f"With fewer than {_FEW_SEEDS} seeds, a band is their range.")
    return list(dict.fromkeys(notes))
