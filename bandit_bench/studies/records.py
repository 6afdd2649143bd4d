"""Our mistakes beside the lowest published figures that we found."""

import pandas as pd

from bandit_bench.report.groups import Group, Panel, grouped, of_experiment
from bandit_bench.report.sections import Table
from bandit_bench.report.statistics import interval
from bandit_bench.report.style import title
from bandit_bench.studies.claims import listed

_RECORDS = {
    "statlog": 107, "magic": 1490, "covertype": 3480, "mnist": 971, "mushroom": 54, "adult": 1540,
}  # fmt: skip
_CAVEAT = (
    "The published row is BFTS (arXiv 2602.07767) for Statlog, Magic, Mushroom and Adult and a "
    "rerun of NeuralTS for Covertype, both known to us second-hand only, and EE-Net's stored runs "
    "for MNIST. Their preprocessing differs from ours."
)


def records(panels: list[Panel]) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for group in _plain(panels):
        label = group.legend + ("" if _is_whole(group) else f", {group.rounds:,} rounds only")
        shown = f" encoding={group.encoding}"  # it belongs to one cell, and not to the whole row
        cell = str(interval(group.outcome)) + shown * (shown in label)
        rows.setdefault(label.replace(shown, ""), {})[title("data", group.data)] = cell
    if rows:
        published = {title("data", name): f"{value:,}" for name, value in _RECORDS.items()}
        rows = {"lowest published figure that we found": published} | rows
    return pd.DataFrame({"mistakes in 10,000 rounds": label} | row for label, row in rows.items())


def about(panels: list[Panel]) -> list[str]:
    lines = []
    groups = [g for g in _plain(panels) if g.data in _RECORDS and _is_whole(g)]
    for same in grouped(groups, lambda group: group.name):
        below = [title("data", g.data) for g in same if interval(g.outcome).high < _RECORDS[g.data]]
        where = listed(below) if below else "no table"
        lines.append(
            f"{same[0].name} makes fewer mistakes than the lowest published figure that we found, "
            f"by more than its 95% interval, on {where} ({len(below)} of {len(same)})."
        )
    return lines


def _plain(panels: list[Panel]) -> list[Group]:
    return [group for group in of_experiment("records", panels) if not group.variant]


def _is_whole(group: Group) -> bool:
    return group.rounds == 10_000 or (group.data, group.rounds) == ("mushroom", 8124)


RECORDS = Table(
    "records", "Records", records, lambda o: o.experiment == "records", _CAVEAT, print_note=True
)
