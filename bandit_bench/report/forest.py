"""Estimates on a log as a table and a forest plot."""

import logging
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from bandit_bench.report import formats, ownership
from bandit_bench.report.statistics import number

log = logging.getLogger(__name__)

_NAMES = ("estimates.csv", "estimates.md", "estimates.tex", "forest.png", "forest.pdf")
_ESTIMATORS = {"value": "doubly robust", "snips": "self-normalised IPS", "ips": "IPS"}
_LOOKS = {"value": ("#0072B2", "o"), "snips": ("#E69F00", "s"), "ips": ("#009E73", "^")}


def with_interval(estimates: Mapping[str, Any], key: str) -> str:
    middle, low, high = (estimates[f"{key}{end}"] for end in ("", "_low", "_high"))
    like = max(abs(middle), high - low) if key == "lift" else middle or high
    return f"{number(middle, like)} ({number(low, like)} to {number(high, like)})"


def cells(estimates: Mapping[str, Any], refused: bool, costs: bool) -> dict[str, str]:
    """One policy's row in a table. Runs before version 0.4.0 have fewer estimates."""
    names = {"value": _ESTIMATORS["value"], "lift": "lift over the log"} | _ESTIMATORS
    row = {
        name: "no estimate" if refused else with_interval(estimates, key)
        for key, name in names.items()
        if key in estimates or (refused and key == "value")
    }
    if "direct" in estimates:
        row["direct"] = number(estimates["direct"]) + " (an extrapolation)" * refused
    sample = f"{estimates['effective_sample_size']:,.0f} of {estimates['tested']:,.0f}"
    mean = {f"log's mean {'cost' if costs else 'reward'}": number(estimates["log_mean_reward"])}
    return row | mean | {"effective sample": sample}


def make_way(folder: Path, layout: Callable[..., Any]) -> None:
    from bandit_bench.report.folder import claim_unlisted

    if folder.is_dir():
        claim_unlisted(folder, layout)
    ownership.refuse_others(folder, _NAMES)


def show(estimates: pd.DataFrame, costs: bool, folder: Path | None) -> None:
    """Prints a row for each policy and, given a folder, writes the tables and the plot there."""
    rows = [row for _, row in estimates.iterrows()]
    table = pd.DataFrame({"policy": r.name} | cells(r, bool(r.unsupported), costs) for r in rows)
    notes = [f"{r.name}: no estimate, since {r.unsupported}." for r in rows if r.unsupported]
    notes += [f"{row.name}: {row.caveat}." for row in rows if row.caveat]
    notes += ["The propensities are estimated, which is sound only if the log's policy saw no more "
              "than these columns."] * (rows[0].propensities == "estimated")  # fmt: skip
    notes += ["These are costs, so a lift below 0 is a gain."] * costs
    log.info("\n".join(["", "Estimates with 95% intervals", formats.as_terminal(table), *notes]))
    if folder is None:
        return
    from bandit_bench.report import figures

    page = [formats.as_markdown(table), *map(formats.markdown_text, notes), "![forest](forest.png)"]
    files = {
        "estimates.csv": formats.as_file(estimates.reset_index(), "estimates.csv"),
        "estimates.md": ("\n\n".join(page) + "\n").encode(),
        "estimates.tex": formats.as_file(table, "estimates.tex"),
    } | figures.render(lambda: plot(estimates, costs), "forest")
    folder.mkdir(parents=True, exist_ok=True)
    ownership.refuse_others(folder, files)
    for name, content in files.items():
        ownership.write(folder / name, content)
    log.info(f"\nWrote estimates.csv, estimates.md and forest.png to {folder}")


def plot(estimates: pd.DataFrame, costs: bool) -> Any:
    from bandit_bench.report.figures import sized

    figure = sized(8.4, 1.5 + 0.7 * len(estimates), squeeze=False)
    values, lifts = figure.subplots(1, 2, sharey=True)
    lines = {}
    for y, (_, row) in enumerate(estimates.iterrows()):
        for offset, (key, (colour, marker)) in zip(
            (-0.27, -0.09, 0.09), _LOOKS.items(), strict=True
        ):
            values.hlines(y + offset, row[f"{key}_low"], row[f"{key}_high"], colour)
            (lines[_ESTIMATORS[key]],) = values.plot(row[key], y + offset, marker, c=colour, ms=4)
        (lines["direct (no interval)"],) = values.plot(row.direct, y + 0.27, "x", c="#666666", ms=5)
        lines["the log's mean"] = values.vlines(row.log_mean_reward, y - 0.5, y + 0.5, "k", ":")
        lifts.hlines(y, row.lift_low, row.lift_high, _LOOKS["value"][0])
        lifts.plot(row.lift, y, "o", c=_LOOKS["value"][0], ms=4)
        if row.unsupported:
            where = {"transform": lifts.get_yaxis_transform(), "ha": "center", "va": "center"}
            lifts.text(0.5, y, "no estimate", backgroundcolor="white", **where)
    lifts.axvline(0, color="k", ls=":")
    values.set_yticks(range(len(estimates)), [textwrap.fill(name, 28) for name in estimates.index])
    values.set_ylim(len(estimates) - 0.5, -0.5)
    values.set_xlabel(f"mean {'cost' if costs else 'reward'}, with 95% intervals")
    lifts.set_xlabel("lift over the log's policy" + ", as a cost" * costs)
    for axes in (values, lifts):
        axes.grid(axis="x", alpha=0.25, lw=0.5)
        axes.locator_params(axis="x", nbins=6)
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=5)
    return figure
