"""The Neural-LinUCB paper's timings, in its Table 2 and section A.1, beside ours."""

from typing import Any

import pandas as pd

from bandit_bench.report.groups import Group, Panel, of_experiment
from bandit_bench.report.sections import Outline, Table
from bandit_bench.report.statistics import number
from bandit_bench.report.style import title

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
            for group in groups[::-1]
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
        for group in (group for group in groups[::-1] if group.algo == algo):
            row = rows.setdefault((algo, _code(group)), {})
            row[title("data", group.data)] = _per_100(group, "seconds")
    return pd.DataFrame(
        {"algorithm": title("algo", algo), "code": code} | row for (algo, code), row in rows.items()
    )


def _timed(outline: Outline) -> bool:
    return outline.experiment == "table2"


TABLE_2 = Table("table2", "Table 2: seconds per 100 rounds on MNIST", table2, _timed)
SECTION_A1 = Table("section_a1", "Section A.1: seconds per 100 rounds in all", section_a1, _timed)
