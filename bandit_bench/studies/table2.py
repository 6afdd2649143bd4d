"""The Neural-LinUCB paper's timings, in its Table 2 and section A.1, beside ours."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bandit_bench.report.figures import sized
from bandit_bench.report.groups import Group, Panel, grouped, of_experiment, only
from bandit_bench.report.sections import Outline, Plot, Section, Table
from bandit_bench.report.statistics import number
from bandit_bench.report.style import title
from bandit_bench.studies import verdicts

# Seconds per 100 rounds on MNIST: selection, its gradient part, its inverse part, weight update.
_TABLE_2 = {"neural_ucb": (3.60, 0.93, 1.54, 0.96), "neural_linucb": (0.28, None, 0.17, 0.92)}
_TABLE_2_COLUMNS = {
    "selection": "select_seconds",
    "of which gradient": "gradient_seconds",
    "of which inverse": "inverse_seconds",
    "weight update": "train_seconds",
}
_SECTION_A1 = {
    "neural_ucb": {"statlog": 1.11, "magic": 1.32, "covertype": 1.02, "mnist": 4.67},
    "neural_linucb": {"statlog": 0.58, "magic": 0.81, "covertype": 0.66, "mnist": 1.29},
}


def _per_100(group: Group, measure: str) -> str:
    return number(100 * group.measure(measure).mean() / group.rounds)


def _code(group: Group) -> str:
    config = group.header.config
    if config["implementation"] == "plain":
        return f"plain transcription ({group.protocol})"
    return f"ours, lookahead={str(config['lookahead']).lower()} ({group.protocol})"


def _in_order(groups: list[Group]) -> list[Group]:
    """The transcription, then ours without and with look-ahead."""
    return sorted(groups, key=lambda group: ("plain" not in _code(group), _code(group)))


def table2(panels: list[Panel]) -> pd.DataFrame:
    groups = [group for group in of_experiment("table2", panels) if group.data == "mnist"]
    rows: list[dict[str, Any]] = []
    for algo, printed in _TABLE_2.items() if groups else ():
        row = {"algorithm": title("algo", algo)}
        theirs = ("" if seconds is None else f"{seconds:.2f}" for seconds in printed)
        rows.append(
            row
            | {"code": "as printed in the paper"}
            | dict(zip(_TABLE_2_COLUMNS, theirs, strict=True))
        )
        rows += [
            row
            | {"code": _code(group)}
            | {name: _per_100(group, key) for name, key in _TABLE_2_COLUMNS.items()}
            | {"A or Z update": _per_100(group, "update_seconds")}
            | {"training steps": _per_100(group, "train_steps")}
            for group in _in_order(groups)
            if group.algo == algo
        ]
    return pd.DataFrame(rows)


def section_a1(panels: list[Panel]) -> pd.DataFrame:
    groups = of_experiment("table2", panels)
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for algo, printed in _SECTION_A1.items() if groups else ():
        rows[algo, "as printed in the paper"] = {
            title("data", d): f"{s:.2f}" for d, s in printed.items()
        }
        for group in (group for group in _in_order(groups) if group.algo == algo):
            row = rows.setdefault((algo, _code(group)), {})
            row[title("data", group.data)] = _per_100(group, "seconds")
    return pd.DataFrame(
        {"algorithm": title("algo", algo), "code": code} | row for (algo, code), row in rows.items()
    )


def _on_mnist(panels: list[Panel]) -> list[Panel]:
    return only(
        panels, lambda g: (g.experiment, g.data) == ("table2", "mnist") and g.algo in _TABLE_2
    )


def _draw(panels: list[Panel]) -> Figure:
    bars = {}
    for algo, printed in _TABLE_2.items():
        bars[f"{title('algo', algo)}, as printed in the paper"] = [*printed, None]
        for group in (g for g in _in_order(of_experiment("table2", panels)) if g.algo == algo):
            keys = [*_TABLE_2_COLUMNS.values(), "update_seconds"]
            seconds = [100 * group.measure(key).mean() / group.rounds for key in keys]
            bars[f"{group.name}, {_code(group)}"] = seconds
    selection, gradient, inverse, training, update = np.nan_to_num(
        np.array([*bars.values()], float)
    ).T
    parts = {
        "selection: gradients": (gradient, "#E69F00"),
        "selection: inverse": (inverse, "#D55E00"),
        "selection: the rest": (selection - gradient - inverse, "#F0E442"),
        "A or Z update": (update, "#009E73"),
        "weight update": (training, "#56B4E9"),
    }
    figure = sized(8.5, 1.3 + 0.32 * len(bars), squeeze=False)
    axes, left = figure.subplots(), np.zeros(len(bars))
    for label, (widths, ink) in parts.items():
        last = axes.barh(list(bars), widths, left=left, color=ink, label=label, height=0.7)
        left = left + widths
    axes.bar_label(last, [number(total) for total in left], padding=3, fontsize="small")
    axes.invert_yaxis()
    axes.set(xlabel="seconds per 100 rounds on MNIST", xlim=(0, 1.08 * left.max()))
    figure.legend(loc="outside upper center", ncols=len(parts), fontsize="small")
    return figure


def _about(panels: list[Panel]) -> list[str]:
    lines = ["The paper's seconds are from another machine, so compare the shares and the ratios."]
    for same in grouped(_in_order(of_experiment("table2", _on_mnist(panels))), _code):
        seconds = {group.algo: group.measure("select_seconds").mean() for group in same}
        if len(seconds) == 2:
            ratio = seconds["neural_ucb"] / seconds["neural_linucb"]
            share = min(g.measure("train_seconds").sum() / g.measure("seconds").sum() for g in same)
            lines.append(
                f'In the rows "{_code(same[0])}", selection takes {ratio:.1f} times as long for '
                f"NeuralUCB, and training is at least {share:.0%} of either's time."
            )
    return lines + verdicts.found(panels)


def _timed(outline: Outline) -> bool:
    return outline.experiment == "table2"


TABLE_2 = Table("table2", "Table 2: seconds per 100 rounds on MNIST", table2, _timed)
SECTION_A1 = Table("section_a1", "Section A.1: seconds per 100 rounds in all", section_a1, _timed)
OPENING: list[Section] = [TABLE_2, Plot("seconds", _on_mnist, _draw, _about)]
