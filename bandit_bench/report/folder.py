"""Writes a report: summary.csv, the figures, the tables and report.md."""

import contextlib
import logging
import re
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from bandit_bench import scratch, store
from bandit_bench.errors import BenchError
from bandit_bench.report import figures, formats, ownership, published, tables, verdicts
from bandit_bench.report.groups import Group, Panel, arrange, grouped
from bandit_bench.store import Run

log = logging.getLogger(__name__)


class Outline(NamedTuple):
    """As much as can be known of a report before its runs are played."""

    metrics: set[str]
    settings: int  # how many different ones
    experiments: set[str | None]
    tuned: bool


class _Table(NamedTuple):
    stem: str
    title: str
    make: Callable[[list[Panel]], pd.DataFrame]
    possible: Callable[[Outline], bool]  # if false, the table is sure to be empty
    note: str = ""
    printed: bool = True


_TABLES = [
    _Table(
        "verdicts",
        "Verdicts",
        verdicts.verdicts,
        lambda outline: outline.settings > 1 or "suboptimality" in outline.metrics,
        verdicts.RULES,
    ),
    _Table(
        "table2",
        "Table 2: seconds per 100 rounds on MNIST",
        published.table2,
        lambda outline: "table2" in outline.experiments,
    ),
    _Table(
        "section_a1",
        "Section A.1: seconds per 100 rounds in all",
        published.section_a1,
        lambda outline: "table2" in outline.experiments,
    ),
    _Table(
        "records",
        "Records",
        published.records,
        lambda outline: "records" in outline.experiments,
        published.RECORDS_CAVEAT,
    ),
    _Table(
        "means",
        "Means with 95% intervals, and seconds a run by operation",
        tables.means,
        lambda outline: True,
    ),
    _Table(
        "values",
        "The learned policy's value on held-out rows, with 95% intervals",
        tables.values,
        lambda outline: "value" in outline.metrics,
        "Seeds split the same log in different ways. Each figure is the mean over those splits.",
    ),
    _Table(
        "diagnostics",
        "Diagnostics",
        tables.diagnostics,
        lambda outline: outline.metrics != {"regret"},
        "The effective dimension is that of the NTK matrix of the log's first inputs.",
    ),
    _Table(
        "differences",
        "Differences, paired by seed",
        tables.differences,
        lambda outline: outline.settings > 1,
        printed=False,
    ),
    _Table(
        "tuning",
        "Tuning",
        tables.tuning,
        lambda outline: outline.tuned,
        "Tuning seeds start at 1000.",
    ),
]
# How the two files that every report has begin.
_OPENINGS = {
    "report.md": rb"# Report\s+- [\d,]+ runs of `",
    "summary.csv": b"algo,data,protocol,seed,",
}


def load(folder: Path) -> list[Run]:
    runs, problems = store.read_folder(folder)
    for problem in problems:
        log.warning(f"warning: {problem}")
    if not runs:
        inner = sorted({str(path.parent) for path in folder.glob("*/*.parquet")})
        raise BenchError(f"{folder} holds no runs" + f"; try {', '.join(inner)}" * bool(inner))
    return runs


def make_way(outline: Outline, folder: Path) -> None:
    """Raises if the report of runs that are yet to be played could replace someone else's file."""
    _claim_unlisted(folder)
    ownership.refuse_others(folder, _names(outline, _TABLES))


def report_folder(folder: Path, destination: Path | None = None) -> None:
    runs = load(folder)
    if destination:
        destination.mkdir(parents=True, exist_ok=True)
    _claim_unlisted(destination or folder)
    _write(runs, destination or folder, with_digest=destination is not None)


def report_own(runs: list[Run], folder: Path) -> None:
    """Reports a command's own runs, whatever else the folder holds."""
    _write(runs, folder)
    if (others := len(list(folder.glob("*-seed*.parquet"))) - len(runs)) > 0:
        command = shlex.join(["bandit-bench", "report", str(folder)])
        log.info(f"To put them beside the {others:,} other runs there: {command}")


def _write(runs: list[Run], folder: Path, with_digest: bool = False) -> None:
    scratch.tidy(folder)
    panels = arrange(runs)
    files = {store.DIGEST: store.digest(runs)} if with_digest else {}
    files["summary.csv"] = formats.as_csv(tables.summary(panels)).encode()
    if not (pulls := tables.pulls(panels)).empty:
        files["pulls.csv"] = formats.as_csv(pulls).encode()

    page, written = ["# Report", *_provenance(runs)], ["summary.csv", "report.md"]
    for alike in grouped(panels, lambda panel: panel.metric):
        metric = alike[0].metric
        files |= figures.draw(alike, metric)
        page.append(f"![{metric}]({metric}.png)")
        if len(alike) > figures.MOST_PANELS:
            page.append(f"The figure shows the first {figures.MOST_PANELS} of {len(alike)} panels.")
        written.append(f"{metric}.png")
    for table in _TABLES:
        if not (frame := table.make(panels)).empty:
            files |= formats.as_files(frame, table.stem)
            page += [f"## {table.title}", table.note, formats.as_markdown(frame)]
            if table.printed:
                note = f"\n{table.note}" * (table.stem in ("records", "values"))
                shown = frame.drop(columns="evidence", errors="ignore")
                log.info(f"\n{table.title}\n{formats.as_terminal(shown)}{note}")
    files["report.md"] = ("\n\n".join(filter(None, page)) + "\n").encode()

    ownership.refuse_others(folder, files)
    for name, content in files.items():
        ownership.write(folder / name, content)
    for name in _table_names(_TABLES):  # one from an earlier report would pass for this one's
        if name not in files and ownership.is_ours(folder / name):
            (folder / name).unlink(missing_ok=True)
    log.info(f"\nWrote {', '.join(written)} and the tables to {folder}")


def _table_names(tables: Iterable[_Table]) -> list[str]:
    return [f"{table.stem}.{suffix}" for table in tables for suffix in formats.SUFFIXES]


def _names(outline: Outline, tables: list[_Table]) -> list[str]:
    plots = [f"{metric}.{suffix}" for metric in outline.metrics for suffix in figures.SUFFIXES]
    pulls = ["pulls.csv"] * ("regret" in outline.metrics)
    return [*_OPENINGS, *pulls, *plots, *_table_names(t for t in tables if t.possible(outline))]


def _claim_unlisted(folder: Path) -> None:
    """Reports up to version 0.2.0 have no list of files. Ours are those that their runs give."""
    if (folder / ownership.LIST).exists():
        return
    texts = {name: (folder / name).read_bytes() for name in _OPENINGS if (folder / name).is_file()}
    foreign = {name for name, text in texts.items() if not re.match(_OPENINGS[name], text)}
    if foreign == texts.keys() or not (runs := store.read_folder(folder)[0]):
        return
    page, panels = texts.get("report.md"), arrange(runs)
    drawn = [
        table._replace(possible=lambda _: True)
        for table in _TABLES
        if (f"## {table.title}".encode() in page if page else not table.make(panels).empty)
    ]
    names = _names(Outline({run.metric for run in runs}, 0, set(), False), drawn)
    with contextlib.suppress(BenchError):
        names += [store.DIGEST] * bool(store.read(folder / store.DIGEST))
    for path in (folder / name for name in names if name not in foreign):
        if path.is_file():
            ownership.claim(path, path.read_bytes())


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
    if any(group.protocol == "tuned" and group.built_in for group in (Group([r]) for r in runs)):
        notes["- `tuned` is this project's own setting, not a paper's algorithm."] = None
    return ["\n".join([*lines, *notes])]
