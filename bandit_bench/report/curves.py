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
from matplotlib.transforms import ScaledTranslation

from bandit_bench.report import ends
from bandit_bench.report.figures import panel_columns, sized
from bandit_bench.report.groups import Group, Panel, grouped
from bandit_bench.report.statistics import FEW_SEEDS, half_widths
from bandit_bench.report.style import HIGHER_IS_BETTER, METRICS

_MOST_PANELS, _MOST_CURVES = 36, 9
_LETTERS_AN_INCH = 14
_AXIS_INCHES = 0.4  # that the ticks and the name of an axis take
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
    looks = [[look(group, panel) for group in panel.groups] for panel in panels]
    crowded = [len(panel.groups) > _MOST_CURVES for panel in panels]
    rows = ends.shared_rows(panels) if all(crowded) else None
    shared = _shared_looks(looks) if not any(crowded) else None
    figure, columns = _figure(panels, any(crowded), rows, bool(shared))

    titles, legends = Counter(panel.title for panel in panels), {}
    for index, (panel, own) in enumerate(zip(panels, looks, strict=True)):
        axes = figure.add_subplot(math.ceil(len(panels) / columns), columns, index + 1)
        protocol = f", protocol={panel.groups[0].protocol}" * (titles[panel.title] > 1)
        axes.set_title(textwrap.fill(panel.title + protocol, 24 if rows else 50))
        if crowded[index]:
            ends.draw(axes, panel, rows, labelled=not (rows and index % columns))
            continue
        beneath, order = under(axes, panel), shared or own
        lines = {
            each.label: _curve(axes, group, each, order.index(each), len(order), recent)
            for group, each in zip(panel.groups, own, strict=True)
        }
        _label_axes(axes, panel, recent)
        if panel.metric == "value":
            mean = panel.groups[0].measure("log_mean_reward").mean()
            beneath = {"the log's own mean": axes.axhline(mean, color="k", ls=":", lw=1)}
        legends[axes] = lines | beneath

    # A legend stands outside the axes, where it can cover no curve.
    if shared:
        lines = {k: v for each in sorted(legends.values(), key=len)[::-1] for k, v in each.items()}
        _legend(figure, lines, figure.get_figwidth(), loc="outside upper center", fontsize="medium")
    for axes, lines in () if shared else legends.items():
        below = axes.transAxes + ScaledTranslation(0, -_AXIS_INCHES, figure.dpi_scale_trans)
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        _legend(axes, lines, figure.get_figwidth() / columns, **place)
    cut = f"These are the first {len(panels)} of {len(every)} panels."
    if notes := _notes(panels) + [cut] * (len(panels) < len(every)):
        figure.supxlabel("\n".join(notes), fontsize="small")
    return figure


def _shared_looks(looks: list[list[Look]]) -> list[Look] | None:
    """Those of every panel, if one legend can tell them all apart."""
    every = {repr(each): each for own in sorted(looks, key=len)[::-1] for each in own}
    labels = {each.label for each in every.values()}
    inks = {repr((each.colour, each.dashes)) for each in every.values()}
    distinct = len(labels) == len(inks) == len(every)
    return [*every.values()] if distinct and len(every) <= _MOST_CURVES else None


def _figure(
    panels: list[Panel], crowded: bool, rows: list[str] | None, one_legend: bool
) -> tuple[Figure, int]:
    """And its number of columns."""
    count, longest = len(panels), min(ends.MOST_ROWS, max(len(each.groups) for each in panels))
    if rows:
        columns, size = min(count, 6 if count > 16 else 4), (2.0, 0.8 + 0.12 * len(rows))
    elif crowded:
        columns, size = min(count, 2), (7.2, max(3.2, 1 + 0.24 * longest))
    else:
        columns = {4: 2, 14: 4}.get(count, min(count, 3 if count <= 9 else 4))
        size = 4.6, 3.4 + 0.1 * longest * (count == 1 or not one_legend)
    columns = panel_columns(columns)
    names = max(2, min(ends.MOST_LETTERS, max(map(len, rows))) / _LETTERS_AN_INCH) if rows else 0
    width, height = size[0] * columns + names, size[1] * math.ceil(count / columns)
    return sized(max(5.6, width), height, squeeze=not crowded), columns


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


def _legend(owner: Axes | Figure, lines: dict[str, Line2D], inches: float, **options: Any) -> None:
    widest = min(55, max(map(len, lines)))
    across = int(np.clip(_LETTERS_AN_INCH * inches // (widest + 6), 1, 3))
    # Labels are given by hand, because Matplotlib hides those that start with an underscore.
    labels = [textwrap.fill(label, 55) for label in lines]
    owner.legend(lines.values(), labels, ncols=across, **options)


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
        if len(values) < FEW_SEEDS:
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


def _notes(panels: list[Panel]) -> list[str]:
    groups = list(itertools.chain.from_iterable(panel.groups for panel in panels))
    notes = [
        f"{group.legend}: only {group.rounds:,} of {asked:,} rounds fitted in the time allowed"
        for group in groups
        if (asked := group.header.about.get("rounds_asked"))
    ]
    if any(1 < len(group.runs) < FEW_SEEDS and group.metric != "value" for group in groups):
        notes.append(f"With fewer than {FEW_SEEDS} seeds, a band is their range.")
    return list(dict.fromkeys(notes))
