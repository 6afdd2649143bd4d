"""Our figures beside other people's: the paper's Table 2 and section A.1, and regret records."""

from typing import Any

import pandas as pd

from bandit_bench.report.groups import Group, Panel
from bandit_bench.report.statistics import interval, number
from bandit_bench.report.style import algorithm_name, data_name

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
_RECORDS = {
    "statlog": 107, "magic": 1490, "covertype": 3480, "mnist": 971, "mushroom": 54, "adult": 1540,
}  # fmt: skip
RECORDS_CAVEAT = (
    "The published row is BFTS (arXiv 2602.07767) for Statlog, Magic, Mushroom and Adult and a "
    "rerun of NeuralTS for Covertype, both known to us second-hand only, and EE-Net's stored runs "
    "for MNIST. Their preprocessing differs from ours."
)


def _of(experiment: str, panels: list[Panel]) -> list[Group]:
    groups = (group for panel in panels for group in panel.groups)
    return [group for group in groups if group.header.about.get("experiment") == experiment]


def _data(group: Group) -> str:
    return str(group.header.config["data"]["name"])


def _per_100(group: Group, measure: str) -> str:
    return number(100 * group.measure(measure).mean() / group.rounds)


def _code(group: Group) -> str:
    config = group.header.config
    if config["implementation"] == "plain":
        return f"plain transcription ({group.protocol})"
    return f"ours, lookahead={str(config['lookahead']).lower()} ({group.protocol})"


def table2(panels: list[Panel]) -> pd.DataFrame:
    groups = [group for group in _of("table2", panels) if _data(group) == "mnist"]
    rows: list[dict[str, Any]] = []
    for algo, printed in _TABLE_2.items() if groups else ():
        row = {"algorithm": algorithm_name(algo)}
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
    groups = _of("table2", panels)
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for algo, printed in _SECTION_A1.items() if groups else ():
        rows[algo, "as printed in the paper"] = {
            data_name(d): f"{s:.2f}" for d, s in printed.items()
        }
        for group in (group for group in groups[::-1] if group.algo == algo):
            row = rows.setdefault((algo, _code(group)), {})
            row[data_name(_data(group))] = _per_100(group, "seconds")
    return pd.DataFrame(
        {"algorithm": algorithm_name(algo), "code": code} | row
        for (algo, code), row in rows.items()
    )


def records(panels: list[Panel]) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for group in _of("records", panels):
        whole = group.rounds == 10_000 or (_data(group), group.rounds) == ("mushroom", 8124)
        label = group.legend + ("" if whole else f", {group.rounds:,} rounds only")
        shown = f" encoding={group.encoding}"  # it belongs to one cell, and not to the whole row
        cell = str(interval(group.outcome)) + shown * (shown in label)
        rows.setdefault(label.replace(shown, ""), {})[data_name(_data(group))] = cell
    if rows:
        published = {data_name(name): f"{value:,}" for name, value in _RECORDS.items()}
        rows = {"lowest published figure that we found": published} | rows
    return pd.DataFrame({"mistakes in 10,000 rounds": label} | row for label, row in rows.items())
