"""Writes a report: summary.csv, the figures, the tables and report.md."""

import contextlib
import logging
import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from bandit_bench import scratch
from bandit_bench.errors import BenchError
from bandit_bench.execution import store
from bandit_bench.execution.store import Run
from bandit_bench.report import formats, ownership, selection, tables
from bandit_bench.report.groups import Group, arrange, grouped
from bandit_bench.report.sections import Outline, Section, Table
from bandit_bench.report.style import METRICS

log = logging.getLogger(__name__)

Layout = Callable[[str | None], list[Section]]  # the sections for an experiment, or for none


# How the two files that every report has begin.
_OPENINGS = {
    "report.md": rb"(?s)# Report\s.*- [\d,]+ runs? of `",
    "summary.csv": b"algo,data,protocol,seed,",
}
# All the sections that a report without a list of its files can have.
_EARLIEST = (*METRICS, "means", "values", "diagnostics", "differences", "tuning", "pulls")


def load(folder: Path, thinned: bool = True) -> list[Run]:
    runs, problems = store.read_folder(folder, thinned)
    for problem in problems:
        log.warning(f"warning: {problem}")
    if not runs:
        inner = sorted(str(path) for path in folder.glob("*/") if store.files_in(path))
        raise BenchError(f"{folder} holds no runs" + f"; try {', '.join(inner)}" * bool(inner))
    return runs


def make_way(outline: Outline, folder: Path, layout: Layout) -> None:
    """Raises if the report of runs that are yet to be played could replace someone else's file."""
    claim_unlisted(folder, layout)
    names = [
        name for each in layout(outline.experiment) if each.possible(outline) for name in each.names
    ]
    ownership.refuse_others(folder, [*_OPENINGS, *names])


def report_folders(
    folders: Sequence[Path],
    layout: Layout,
    destination: Path | None = None,
    with_digest: bool = False,
    only: Sequence[str] = (),
    rename: Sequence[str] = (),
    all_versions: bool = False,
) -> None:
    """A run that is in several of them counts once. The report goes to the first, by default."""
    found = {(r.header.group, r.header.seed): r for folder in folders for r in load(folder)}
    runs = selection.only(list(found.values()), only)
    runs, notes = (runs, []) if all_versions else selection.newest(runs)
    runs, destination = selection.renamed(runs, rename), destination or folders[0]
    destination.mkdir(parents=True, exist_ok=True)
    claim_unlisted(destination, layout)
    if with_digest and len(runs) < len(found) and any(map(destination.samefile, folders)):
        raise BenchError("--publish needs another folder here, or its digest would lose runs")
    _write(runs, destination, layout, with_digest, notes)


def report_own(runs: list[Run], folder: Path, layout: Layout) -> None:
    """Reports a command's own runs, whatever else the folder holds."""
    _write(runs, folder, layout)
    if (others := sum("-seed" in path.name for path in store.files_in(folder)) - len(runs)) > 0:
        command = shlex.join(["bandit-bench", "report", str(folder)])
        log.info(f"To put them beside the {others:,} other runs there: {command}")


def _write(
    runs: list[Run],
    folder: Path,
    layout: Layout,
    with_digest: bool = False,
    notes: Sequence[str] = (),
) -> None:
    scratch.tidy(folder)
    panels, page, sections = (
        arrange(runs),
        ["# Report", *map(formats.markdown_text, notes)],
        layout(_experiment(runs)),
    )
    files = {store.DIGEST: store.digest(runs)} if with_digest else {}
    files["summary.csv"] = formats.as_csv(tables.summary(panels)).encode()
    for section in sections:
        paragraphs, made = section.render(panels)
        page, files = page + paragraphs, files | made
    page += ["## How it was run", *_provenance(runs)]
    files["report.md"] = ("\n\n".join(filter(None, page)) + "\n").encode()

    ownership.refuse_others(folder, files)
    for name, content in files.items():
        ownership.write(folder / name, content)
    for name in (name for each in sections if each.passing for name in each.names):
        if name not in files and ownership.is_ours(folder / name):
            (folder / name).unlink(missing_ok=True)  # or it would pass for this report's
    for note in notes:
        log.info(f"\n{note}")
    plots = [name for name in files if name.endswith(".png")]
    log.info(
        f"\nWrote {', '.join(['summary.csv', 'report.md', *plots])} and the tables to {folder}"
    )


def claim_unlisted(folder: Path, layout: Layout) -> None:
    """Reports up to version 0.2.0 have no list of files. Ours are those that their runs give."""
    if (folder / ownership.LIST).exists():
        return
    texts = {name: (folder / name).read_bytes() for name in _OPENINGS if (folder / name).is_file()}
    names = [name for name, text in texts.items() if re.match(_OPENINGS[name], text)]
    if not names or not (runs := store.read_folder(folder)[0]):
        return
    page, panels = texts.get("report.md"), arrange(runs)
    for section in layout(None):
        if (
            page and isinstance(section, Table) and section.title
        ):  # its runs may have been reported a few at a time
            names += section.names * (f"## {section.title}".encode() in page)
        elif section.stem in _EARLIEST:
            names += section.names * section.applies(panels)
    with contextlib.suppress(BenchError):
        names += [store.DIGEST] * bool(store.read(folder / store.DIGEST))
    for path in (folder / name for name in names if (folder / name).is_file()):
        ownership.claim(path, path.read_bytes())


def _experiment(runs: list[Run]) -> str | None:
    """The one that the runs are from, perhaps with others that someone has added to them."""
    names = {run.header.about.get("experiment") for run in runs} - {None}
    return names.pop() if len(names) == 1 else None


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
        count = f"{len(same):,} run{'s' * (len(same) > 1)}"
        lines.append(f"- {count} of {fence} {command} {fence} on {formats.markdown_text(where)}")
    notes = dict.fromkeys(
        f"- {formats.markdown_text(run.header.config['data']['name'] + ': ' + note)}"
        for run in runs
        for note in run.header.about["notes"]
    )
    if any(group.protocol == "tuned" and group.built_in for group in (Group([r]) for r in runs)):
        notes["- `tuned` is this project's own setting, not a paper's algorithm."] = None
    return ["\n".join([*lines, *notes])]
