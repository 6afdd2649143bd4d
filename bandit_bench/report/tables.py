"""The tables that any runs can fill."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench.execution.store import Header
from bandit_bench.report.forest import cells, with_interval
from bandit_bench.report.formats import Bold
from bandit_bench.report.groups import Group, Panel, algo_settings, task_settings
from bandit_bench.report.ranking import grid
from bandit_bench.report.statistics import interval, number
from bandit_bench.report.style import HIGHER_IS_BETTER

_TIMES = {
    "seconds": "seconds",
    "select_seconds": "selection",
    "update_seconds": "update",
    "train_seconds": "training",
}
_ALL_PAIRS = 8  # in a panel with more groups, each is compared with the best alone
_MOST_COLUMNS = 20
_WIDEST = 6  # data sets that always stand side by side
Row = dict[str, Any]


def each_group(
    panels: list[Panel], metric: str | None = None, online: bool | None = None
) -> Iterator[tuple[Row, Group]]:
    panels = [
        p for p in panels if metric in (None, p.metric) and online in (None, p.groups[0].online)
    ]
    encodings = {group.encoding for panel in panels for group in panel.groups} - {None}
    for panel in panels:
        for group in panel.groups:
            protocol = group.protocol if group.built_in else ""
            row = {"data": panel.title, "algorithm": group.label, "protocol": protocol}
            yield row | ({"encoding": group.encoding} if len(encodings) > 1 else {}), group


def summary(panels: list[Panel]) -> pd.DataFrame:
    """One row a run."""
    rows = []
    for _, group in each_group(panels):
        for run in group.runs:
            measures = {name: run.measures[name] for name in (run.metric, *_TIMES)} | run.measures
            measures.pop("pulls", None)
            if uniform := measures.get("uniform_regret"):
                measures["regret_percent"] = 100 * measures["regret"] / uniform
            row = with_settings(run.header, measures)
            rows.append(row | {"hardware": run.header.about["hardware"]})
    return pd.DataFrame(rows)


def with_settings(header: Header, columns: Row) -> Row:
    """What names a run, then these columns, and then its other settings."""
    config = header.config
    row = {"algo": config["algo"]["name"], "data": config["data"]["name"]}
    row |= {"protocol": config["protocol"], "seed": header.seed, "rounds": config["rounds"]}
    settings = algo_settings(header) | task_settings(header) | {"tag": config["tag"]}
    if config["behaviour"]:
        settings["behaviour"] = config["behaviour"]["name"]
    # A user's parameter may be called anything, `seed` or `regret` too.
    taken = (row | columns).keys() - {"rounds"}
    return row | columns | {f"algo.{k}" if k in taken else k: v for k, v in settings.items()}


def means(panels: list[Panel]) -> pd.DataFrame:
    rows = []
    for row, group in each_group(panels):
        row |= {"rounds": f"{group.rounds:,}", "seeds": len(group.runs)}
        if group.metric != "value":
            row[group.metric] = str(interval(group.outcome))
            row["median"] = number(group.outcome.median()) if len(group.runs) > 2 else None
            row["% of uniform"] = str(interval(group.percent)) or None
        if not group.measure("last_suboptimality").dropna().equals(group.outcome):
            row["last policy"] = str(interval(group.measure("last_suboptimality").dropna())) or None
        rows.append(
            row | {name: f"{group.measure(key).mean():.2f}" for key, name in _TIMES.items()}
        )
    frame = pd.DataFrame(rows).dropna(axis=1, how="all")
    return frame[sorted(frame.columns, key=lambda column: column in _TIMES.values())]


def values(panels: list[Panel]) -> pd.DataFrame:
    """Estimates on a user's log. Seeds only split the same log again, so they narrow nothing:
    each end of an interval is the mean of that end over the splits."""
    rows = []
    for row, group in each_group(panels, "value", online=False):
        mean = pd.DataFrame([run.measures for run in group.runs]).mean(numeric_only=True)
        refusals = [
            run.measures["unsupported"] for run in group.runs if run.measures["unsupported"]
        ]
        row |= cells(mean, bool(refusals), group.costs)
        row["propensities"] = group.runs[0].measures["propensities"]
        if refusals:
            splits = f"in {len(refusals)} of {len(group.runs)} splits"
            row["why"] = f"the log cannot support one {splits}: {refusals[0]}"
        elif caveats := [each for run in group.runs if (each := run.measures.get("caveat"))]:
            row["why"] = caveats[0]
        rows.append(row)
    return pd.DataFrame(rows)


def replays(panels: list[Panel]) -> pd.DataFrame:
    """Seeds only read the same log in another order, so each figure is their mean."""
    rows = []
    for row, group in each_group(panels, "value", online=True):
        mean = pd.DataFrame([run.measures for run in group.runs]).mean(numeric_only=True)
        row["value"] = with_interval(mean, "value")
        row[f"log's mean {'cost' if group.costs else 'reward'}"] = number(mean["log_mean_reward"])
        row["records used"] = f"{mean['records_used']:,.0f} of {mean['records_read']:,.0f} read"
        rows.append(row)
    return pd.DataFrame(rows)


def relative(panels: list[Panel]) -> pd.DataFrame:
    """Where several algorithms played several problems: a row for each problem."""
    rows: dict[str, Row] = {}
    protocols = {group.protocol for panel in panels for group in panel.groups if group.built_in}
    for row, group in each_group(panels, "regret"):
        if len(percent := group.percent):
            own = rows.setdefault(row["data"], {"data": row["data"]})
            own[group.legend if len(protocols) > 1 else group.label] = number(percent.mean())
    frame = pd.DataFrame(rows.values())
    contested = sum(len(own) > 2 for own in rows.values())
    return frame if contested > 1 and frame.shape[1] <= 1 + _MOST_COLUMNS else pd.DataFrame()


def overview(panels: list[Panel]) -> pd.DataFrame:
    """Algorithms by data sets with the best in bold, turned so that it has the fewer columns."""
    if not (found := grid(panels)):
        return pd.DataFrame()
    signed = found.sign * found.means
    best = signed.eq(signed.min(axis=1), axis=0).to_numpy()
    cells = found.groups.map(lambda group: str(interval(group.outcome))).to_numpy(object)
    cells[best] = np.array([*map(Bold, cells[best])], object)
    frame = pd.DataFrame(cells, found.groups.index, found.groups.columns, object)
    if len(frame) > max(_WIDEST, frame.shape[1]):
        return frame.reset_index(names="data", allow_duplicates=True)
    return frame.T.reset_index(names="algorithm", allow_duplicates=True)


def differences(panels: list[Panel]) -> pd.DataFrame:
    rows = []
    for panel in panels:
        sign = -1 if panel.metric in HIGHER_IS_BETTER else 1
        pairs = list(itertools.combinations(panel.groups[::-1], 2))
        if len(panel.groups) > _ALL_PAIRS:
            best = min(panel.groups, key=lambda group: sign * group.outcome.mean())
            pairs = [(group, best) for group in panel.groups if group is not best]
        for first, second in pairs if panel.metric != "value" else ():
            seeds = first.outcome.index.intersection(second.outcome.index)
            if first.rounds == second.rounds and len(seeds):
                rows.append(
                    {
                        "data": panel.title,
                        "first": first.legend,
                        "second": second.legend,
                        "shared seeds": len(seeds),
                        "first minus second": str(first.minus(second)),
                        "seeds won by first": int(
                            (sign * (first.outcome - second.outcome) < 0).sum()
                        ),
                    }
                )
    return pd.DataFrame(rows)


def diagnostics(panels: list[Panel]) -> pd.DataFrame:
    rows = []
    for row, group in each_group(panels, online=False):
        means = {key: group.measure(key).mean() for key in ("effective_dimension", "kappa")}
        rows.append(
            row
            | {
                "beta (median)": number(group.measure("beta_used").median()),
                "effective dimension": number(means["effective_dimension"]),
                "NTK inputs": group.runs[0].measures["ntk_inputs"],
                "coverage kappa": "inf" if np.isinf(means["kappa"]) else number(means["kappa"]),
                "slope (theory: -0.5)": _slope(group),
            }
        )
    return pd.DataFrame(rows)


def _slope(group: Group) -> str:
    """Of log mean sub-optimality against log n."""
    rounds, curves = group.curves()
    mean = curves.mean(axis=0)
    if group.metric != "suboptimality" or len(set(rounds[mean > 0])) < 3:
        return ""
    return f"{np.polyfit(np.log(rounds[mean > 0]), np.log(mean[mean > 0]), 1)[0]:.2f}"


def pulls(panels: list[Panel]) -> pd.DataFrame:
    """Mean pulls of each arm, under the user's own labels."""
    return pd.DataFrame(
        row | {"arm": arm, "mean pulls": round(count, 1)}
        for row, group in each_group(panels, online=True)
        for arm, count in zip(
            group.header.arms,
            np.mean([run.measures["pulls"] for run in group.runs], axis=0),
            strict=True,
        )
    )


def tuning(panels: list[Panel]) -> pd.DataFrame:
    return pd.DataFrame(
        row
        | {
            "mean on tuning seeds": number(row["mean on tuning seeds"]),
            "chosen": "yes" * row["chosen"],
        }
        for _, group in each_group(panels)
        for row in group.header.about.get("tuning", ())
    )
