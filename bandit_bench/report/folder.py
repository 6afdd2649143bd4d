"""Writes a report: summary.csv, the figures, the tables and report.md."""

import logging
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from bandit_bench import scratch, store
from bandit_bench.errors import BenchError
from bandit_bench.report import figures, formats, published, tables, verdicts
from bandit_bench.report.groups import Panel, arrange, grouped
from bandit_bench.store import Run

log = logging.getLogger(__name__)


class _Table(NamedTuple):
    stem: str
    title: str
    make: Callable[[list[Panel]], pd.DataFrame]
    note: str = ""
    printed: bool = True


_TABLES = [
    _Table("verdicts", "Verdicts", verdicts.verdicts, verdicts.RULES),
    _Table("table2", "Table 2: seconds per 100 rounds on MNIST", published.table2),
    _Table("section_a1", "Section A.1: seconds per 100 rounds in all", published.section_a1),
    _Table("records", "Records", published.records, published.RECORDS_CAVEAT),
    _Table("means", "Means with 95% intervals, and seconds a run by operation", tables.means),
    _Table(
        "values",
        "The learned policy's value on held-out rows, with 95% intervals",
        tables.values,
        "Seeds split the same log in different ways. Each figure is the mean over those splits.",
    ),
    _Table(
        "diagnostics",
        "Diagnostics",
        tables.diagnostics,
        "The effective dimension is that of the NTK matrix of the log's first inputs.",
    ),
    _Table("differences", "Differences, paired by seed", tables.differences, printed=False),
    _Table("tuning", "Tuning", tables.tuning, "Tuning seeds start at 1000."),
]


def load(folder: Path) -> list[Run]:
    runs, problems = store.read_folder(folder)
    for problem in problems:
        log.warning(f"warning: {problem}")
    if not runs:
        inner = sorted({str(path.parent) for path in folder.glob("*/*.parquet")})
        raise BenchError(f"{folder} holds no runs" + f"; try {', '.join(inner)}" * bool(inner))
    return runs


def report_folder(folder: Path, destination: Path | None = None) -> None:
    runs = load(folder)
    if destination:
        destination.mkdir(parents=True, exist_ok=True)
        store.write_digest(runs, destination)
    _write(runs, destination or folder)


def report_own(runs: list[Run], folder: Path) -> None:
    """Reports a command's own runs, whatever else the folder holds."""
    _write(runs, folder)
    if (others := len(list(folder.glob("*-seed*.parquet"))) - len(runs)) > 0:
        command = shlex.join(["bandit-bench", "report", str(folder)])
        log.info(f"To put them beside the {others:,} other runs there: {command}")


def _write(runs: list[Run], folder: Path) -> None:
    scratch.tidy(folder)
    panels = arrange(runs)
    formats.write_text(folder / "summary.csv", formats.as_csv(tables.summary(panels)))
    if not (pulls := tables.pulls(panels)).empty:
        formats.write_text(folder / "pulls.csv", formats.as_csv(pulls))

    page, written = ["# Report", *_provenance(runs)], ["summary.csv", "report.md"]
    for alike in grouped(panels, lambda panel: panel.metric):
        metric = alike[0].metric
        figures.draw(alike, folder / metric)
        page.append(f"![{metric}]({metric}.png)")
        if len(alike) > figures.MOST_PANELS:
            page.append(f"The figure shows the first {figures.MOST_PANELS} of {len(alike)} panels.")
        written.append(f"{metric}.png")
    for table in _TABLES:
        frame = table.make(panels)
        formats.write_table(frame, folder / table.stem)
        if not frame.empty:
            page += [f"## {table.title}", table.note, formats.as_markdown(frame)]
            if table.printed:
                note = f"\n{table.note}" * (table.stem in ("records", "values"))
                shown = frame.drop(columns="evidence", errors="ignore")
                log.info(f"\n{table.title}\n{formats.as_terminal(shown)}{note}")
    formats.write_text(folder / "report.md", "\n\n".join(filter(None, page)) + "\n")
    log.info(f"\nWrote {', '.join(written)} and the tables to {folder}")


def _provenance(runs: list[Run]) -> list[str]:
    lines = []
    abouts = [run.header.about for run in runs]
    for same in grouped(
        abouts, lambda a: (a["command"], a["hardware"], a["workers"], a["version"])
    ):
        about = same[0]
        fence = "`" * (1 + max(map(len, re.findall("`+", about["command"])), default=0))
        libraries = ", ".join(f"{name} {version}" for name, version in about["libraries"].items())
        workers = f"{about['workers']} worker{'s' * (about['workers'] > 1)}"
        where = f"{about['hardware']}, {workers}; bandit-bench {about['version']}, {libraries}"
        command = " ".join(about["command"].splitlines())
        lines.append(
            f"- {len(same):,} runs of {fence} {command} {fence} on {formats.markdown_text(where)}"
        )
    notes = dict.fromkeys(
        f"- {formats.markdown_text(run.header.config['data']['name'] + ': ' + note)}"
        for run in runs
        for note in run.header.about["notes"]
    )
    if any(run.header.config["protocol"] == "tuned" for run in runs):
        notes["- `tuned` is this project's own setting, not a paper's algorithm."] = None
    return ["\n".join([*lines, *notes])]
