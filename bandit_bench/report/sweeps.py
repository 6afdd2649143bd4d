"""The outcome against one swept setting, or against two as a heat map."""

import math
import textwrap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bandit_bench.report.figures import panel_columns, sized
from bandit_bench.report.groups import Group, Panel, algo_settings, grouped, spelled, task_settings
from bandit_bench.report.statistics import interval, number
from bandit_bench.report.style import HIGHER_IS_BETTER, METRICS

_MOST = 24  # panels
_NOT_SETTINGS = ("source", "table", "data.path", "_target_", "data._target_")


class Swept(NamedTuple):
    """One algorithm on one data set, under each value of one or two settings."""

    keys: tuple[str, ...]
    groups: dict[tuple[Any, ...], Group]

    @property
    def first(self) -> Group:
        return next(iter(self.groups.values()))


def swept(panels: list[Panel]) -> list[Swept]:
    every = [group for panel in panels for group in panel.groups]
    found = []
    for same in grouped(every, lambda g: (g.name, g.problem, g.protocol, g.metric, g.online)):
        settings = pd.DataFrame([_settings(group) for group in same], dtype=object)
        settings = settings.where(settings.notna(), None)
        codes = {key: pd.factorize(values.map(repr))[0] for key, values in settings.items()}
        # Settings that only move together, as m and k may, are one.
        keys = [*{x.tobytes(): key for key, x in reversed(codes.items()) if x.any()}.values()][::-1]
        groups = dict(zip(map(tuple, settings[keys].to_numpy()), same, strict=True))
        if 1 <= len(keys) <= 2 and len(groups) == len(same):
            found.append(Swept(tuple(keys), groups))
    return found


def _settings(group: Group) -> dict[str, Any]:
    settings = algo_settings(group.header) | task_settings(group.header)
    if group.online:
        settings = {"feedback.delay": 0, "feedback.every": 1} | settings
    return {
        key: spelled(value) if isinstance(value, list | dict) else value
        for key, value in settings.items()
        if key not in _NOT_SETTINGS
    }


def draw(panels: list[Panel]) -> Figure:
    """Algorithms that swept the same single setting on the same data share a panel."""
    sweeps = swept(panels)
    parts = grouped(
        sweeps, lambda s: (s.first.problem, s.first.metric, s.keys[1:] and id(s), s.keys)
    )
    columns = panel_columns(min(len(parts := parts[:_MOST]), 3))
    rows = math.ceil(len(parts) / columns)
    figure = sized(4.6 * columns, 3.4 * rows)
    for place, same in enumerate(parts, start=1):
        axes, first = figure.add_subplot(rows, columns, place), same[0].first
        title = first.problem if len(same[0].keys) == 1 else f"{first.name} on {first.problem}"
        axes.set_title(textwrap.fill(title, 50))
        (_lines if len(same[0].keys) == 1 else _heat_map)(axes, same)
    return figure


def _values(values: list[Any]) -> list[Any]:
    """Each once: the numbers in order, and then the words."""
    return sorted(
        dict.fromkeys(values), key=lambda v: (0, v, "") if _is_number(v) else (1, 0, str(v))
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _lines(axes: Axes, sweeps: list[Swept]) -> None:
    values = _values([value for sweep in sweeps for (value,) in sweep.groups])
    places = np.arange(len(values), dtype=float)
    if all(map(_is_number, values)):
        places, least = np.array(values, float), min(abs(value) for value in values if value)
        if max(map(abs, values)) >= 10 * least:
            axes.set_xscale(
                **{"value": "log"} if values[0] > 0 else {"value": "symlog", "linthresh": least}
            )
    lines = {}
    for sweep in sweeps:
        own = [
            (x, sweep.groups[v,])
            for x, v in zip(places, values, strict=True)
            if (v,) in sweep.groups
        ]
        means, halves = np.transpose([interval(group.outcome) for _, group in own])
        errors = None if sweep.first.metric == "value" else halves  # there, seeds narrow nothing
        style: dict[str, Any] = {"color": sweep.first.colour, "marker": "o", "ms": 4, "capsize": 2}
        lines[sweep.first.name] = axes.errorbar([x for x, _ in own], means, errors, **style)
    if len(values) <= 12:
        axes.set_xticks(places, map(spelled, values))
        axes.set_xticks([], minor=True)
    axes.set(xlabel=sweeps[0].keys[0], ylabel=_outcome(sweeps[0].first))
    axes.grid(alpha=0.25, lw=0.5)
    axes.legend(lines.values(), lines)


def _heat_map(axes: Axes, sweeps: list[Swept]) -> None:
    ((keys, groups),), first = sweeps, sweeps[0].first
    rows, columns = (_values([key[side] for key in groups]) for side in (0, 1))
    means = np.full((len(rows), len(columns)), np.nan)
    for (row, column), group in groups.items():
        means[rows.index(row), columns.index(column)] = group.outcome.mean()
    higher = first.metric in HIGHER_IS_BETTER and not first.costs
    image = axes.imshow(means, "viridis" if higher else "viridis_r", origin="lower", aspect="auto")
    for (y, x), mean in np.ndenumerate(means) if means.size <= 100 else ():
        ink = "black" if sum(image.to_rgba(np.array([mean]))[0, :3]) > 1.45 else "white"
        axes.text(x, y, number(mean), ha="center", va="center", color=ink, fontsize="small")
    axes.set_xticks(range(len(columns)), map(spelled, columns))
    axes.set_yticks(range(len(rows)), map(spelled, rows))
    axes.set(xlabel=keys[1], ylabel=keys[0])
    axes.figure.colorbar(image, label=_outcome(first))


def _outcome(group: Group) -> str:
    return "cost" if group.costs else METRICS[group.metric]
