"""Our runs beside the published curves of Neural-LinUCB's preprint, and what width alone buys.

preprint_figure1.csv holds Figure 1 of Xu, Wen, Zhao and Gu, arXiv 2012.01780v1, as read from the
figure's vector paths. Its curves are means of ten shuffles, at m=2000.
"""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from bandit_bench.report.curves import Look, curves, usual_look
from bandit_bench.report.figures import sized
from bandit_bench.report.groups import Group, Panel, grouped, only
from bandit_bench.report.sections import Plot
from bandit_bench.report.statistics import FEW_SEEDS, interval, number
from bandit_bench.report.style import colour, title
from bandit_bench.studies.claims import (
    FAILS,
    HOLDS,
    UNDECIDED,
    Finding,
    compare,
    in_words,
    listed,
    standing,
)
from bandit_bench.studies.neural_linucb import ROUNDS

CLOSE = 0.15
_WIDTH = 2000
_TRAINED = "#000000"


@functools.cache
def _table() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("preprint_figure1.csv"))


def published(data: str, algo: str) -> pd.Series:
    """Regret by round. It is empty where the preprint has no such curve."""
    table = _table()
    return table[(table.data == data) & (table.algo == algo)].set_index("round").regret


def draw_published(axes: Axes, panel: Panel, algos: list[str], label: str) -> dict[str, Line2D]:
    lines = {}
    for algo in algos:
        curve = published(panel.groups[0].data, algo).loc[: max(g.rounds for g in panel.groups)]
        if len(curve):
            (line,) = axes.plot(curve, color=colour(algo), lw=4.5, alpha=0.3)
            lines[label.format(title("algo", algo))] = line
    return lines


def _width(group: Group) -> int:
    return int(group.header.config["algo"].get("m", _WIDTH))


def _is_trained(group: Group) -> bool:
    return bool(group.header.config["algo"].get("steps", 1))


def _widths(panel: Panel) -> list[Group]:
    """Neural-LinUCB at the preprint's settings, but for its width and whether it is trained."""
    groups = standing(panel.groups, "neural_linucb", ("algo.m", "algo.k", "algo.steps"))
    return [
        group
        for group in groups
        if group.protocol == "preprint"
        and group.header.config["algo"]["k"] == _width(group)
        and not group.header.about["changed"].get("algo.steps")
    ]


def _counterparts(panel: Panel) -> list[Group]:
    """The groups that a published curve is held against."""
    others = [g for algo in _table().algo.unique() for g in standing(panel.groups, algo)]
    groups = [*others, *(g for g in _widths(panel) if _width(g) == _WIDTH and not _is_trained(g))]
    return [g for g in groups if g.protocol == "preprint" and len(published(g.data, g.algo))]


def _name(group: Group) -> str:
    if group.algo != "neural_linucb":
        return group.name
    return f"{'trained' if _is_trained(group) else 'never-trained'} {group.name}"


def findings(panels: list[Panel]) -> Iterator[Finding]:
    for panel in panels:
        for group in _counterparts(panel):
            yield from _match(panel.title, group)
        for same in grouped(sorted(_widths(panel), key=_width), lambda g: (_width(g), g.rounds)):
            trained, never = ([g for g in same if _is_trained(g) == yes] for yes in (True, False))
            first = same[0]
            speaks = (_width(first), first.rounds) == (_WIDTH, ROUNDS) and first.data in {
                *_table().data
            }
            claim = f"training beats never training at m={_width(first)}"
            yield from compare(claim, panel.title, trained, never, speaks)


def _match(data: str, group: Group) -> Iterator[Finding]:
    if not len(theirs := published(group.data, group.algo).loc[: group.rounds]):
        return
    rounds, values = group.curves()
    ours = np.array([np.interp(theirs.index, rounds, curve) for curve in values])
    mean, low, high = ours.mean(axis=0), ours.min(axis=0), ours.max(axis=0)
    close = theirs.between(low, high) | (abs(theirs - mean) <= CLOSE * mean)
    evidence = (
        f"{close.sum()} of {len(close)} points; at round {theirs.index[-1]:,} it is "
        f"{theirs.iloc[-1]:,}, and ours is {number(mean[-1])}"
    )
    evidence += f" ({low[-1]:,.0f} to {high[-1]:,.0f})" if len(ours) > 1 else " on one seed"
    if not close.all():
        missed = [f"{at:,}" for at in theirs.index[~close]]
        evidence += f"; it misses at round{'s' * (len(missed) > 1)} {listed(missed)}"
    claim = f"the published {group.name} curve is matched by our {_name(group)}"
    speaks = _is_trained(group) and group.rounds == ROUNDS
    verdict = HOLDS if close.all() else FAILS if len(ours) > 1 else UNDECIDED
    yield Finding(claim, data, group.protocol, verdict, evidence, speaks)


def _draw_curves(panels: list[Panel]) -> Figure:
    def look(group: Group, panel: Panel) -> Look:
        if id(group) not in map(id, _counterparts(panel)):
            return usual_look(group, panel)
        seeds = f"{len(group.runs)} seed{'s' * (len(group.runs) > 1)}"
        trained = group.algo == "neural_linucb" and _is_trained(group)
        label = f"our {_name(group)} ({seeds})"
        return Look(label, _TRAINED, (0, (4, 2))) if trained else Look(label, colour(group.algo))

    def under(axes: Axes, panel: Panel) -> dict[str, Line2D]:
        return draw_published(axes, panel, list(_table().algo.unique()), "published {}")

    return curves(panels, look, under)


def _about_curves(panels: list[Panel]) -> list[str]:
    lines = [
        f"The broad, faint lines are Figure 1 of the preprint (arXiv 2012.01780v1), at m={_WIDTH}. "
        "The thin ones are our runs under protocol=preprint."
    ]
    every = [group for panel in panels for group in _counterparts(panel) if group.rounds == ROUNDS]
    for same in grouped(every, _name):
        ours = [f"{interval(g.outcome)} on {title('data', g.data)}" for g in same]
        theirs = [f"{published(g.data, g.algo).iloc[-1]:,}" for g in same]
        lines.append(
            f"Our {_name(same[0])} ends at {listed(ours)}. "
            f"The published {same[0].name} ends, 100 rounds earlier, at {listed(theirs)}."
        )
    return lines + in_words(each for each in findings(panels) if "published" in each.claim)


def _draw_widths(panels: list[Panel]) -> Figure:
    figure = sized(max(5.6, 4.2 * len(panels)), 3.5)
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        groups = sorted(_widths(panel), key=_width)
        for trained, shift, ink in ((False, 1, colour("neural_linucb")), (True, 1.05, _TRAINED)):
            if not (own := [group for group in groups if _is_trained(group) == trained]):
                continue
            for group in own:
                at = np.full(len(group.runs), shift * _width(group))
                axes.plot(at, group.outcome, ".", color=ink, alpha=0.3, ms=4)
            means, halves = np.transpose([interval(group.outcome) for group in own])
            halves[[len(group.runs) < FEW_SEEDS for group in own]] = 0
            axes.errorbar(
                [shift * _width(group) for group in own], means, halves,
                fmt="s" if trained else "o-", color=ink, ms=4, capsize=2, lw=1.4,
                label="trained" if trained else "never trained",
            )  # fmt: skip
        for algo in ("linucb", "neural_linucb") if groups[0].rounds == ROUNDS else ():
            if len(curve := published(groups[0].data, algo)):
                label = f"published {title('algo', algo)}"
                axes.axhline(curve.iloc[-1], color=colour(algo), lw=4.5, alpha=0.3, label=label)
        widths = sorted({_width(group) for group in groups})
        axes.set(title=panel.title, xscale="log", xlabel="width, m = k", xticks=widths)
        axes.set_ylabel(f"regret after {groups[0].rounds:,} rounds")
        axes.xaxis.set_minor_formatter(NullFormatter())
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.grid(alpha=0.25, lw=0.5)
    handles = max(
        (axes.get_legend_handles_labels() for axes in figure.axes), key=lambda h: len(h[0])
    )
    figure.legend(*handles, loc="outside upper center", ncols=2 * len(panels), fontsize="medium")
    return figure


def _about_widths(panels: list[Panel]) -> list[str]:
    return [
        "This is Neural-LinUCB at each width. Small dots are seeds, and bars are 95% intervals.",
        *in_words(each for each in findings(panels) if "published" not in each.claim),
    ]


def _full_width(panels: list[Panel]) -> list[Panel]:
    narrow = {id(g) for panel in panels for g in _widths(panel) if _width(g) != _WIDTH}
    return only(panels, lambda group: id(group) not in narrow)


OPENING = [
    Plot("regret", _full_width, _draw_curves, _about_curves),
    Plot("widths", lambda panels: [*filter(_widths, panels)], _draw_widths, _about_widths),
]
