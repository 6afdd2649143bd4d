"""A report is a list of sections. Each makes its files and its paragraphs from the runs."""

import functools
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from bandit_bench.report import diagrams, figures, formats, ranking, sweeps, tables
from bandit_bench.report.curves import curves
from bandit_bench.report.groups import Panel
from bandit_bench.report.style import METRICS

log = logging.getLogger(__name__)

Rendered = tuple[list[str], dict[str, bytes]]  # paragraphs for report.md, and files by name


class Outline(NamedTuple):
    """As much as can be known of a report before its runs are played."""

    metrics: set[str]
    protocols: set[str]
    jobs: int
    experiment: str | None
    tuned: bool
    modes: set[str]
    drifts: bool
    problems: int


@dataclass(frozen=True)
class Table:
    stem: str
    title: str  # without one, it is a CSV file alone, being too long for the page
    make: Callable[[list[Panel]], pd.DataFrame]
    possible: Callable[[Outline], bool]  # if false, the table is sure to be empty
    note: str = ""
    printed: bool = True
    print_note: bool = False

    @property
    def names(self) -> list[str]:
        return [
            f"{self.stem}.{suffix}" for suffix in formats.FORMATS if self.title or suffix == "csv"
        ]

    @property
    def passing(self) -> bool:
        """Whether its files go when a later report in the folder has none for it."""
        return bool(self.title) or self.stem == "pairs"

    def applies(self, panels: list[Panel]) -> bool:
        return not self.make(panels).empty

    def render(self, panels: list[Panel]) -> Rendered:
        if (frame := self.make(panels)).empty:
            return [], {}
        files = {name: formats.as_file(frame, name) for name in self.names}
        if not self.title:
            return [], files
        if self.printed:
            shown = formats.as_terminal(frame.drop(columns="evidence", errors="ignore"))
            log.info("\n".join(["", self.title, shown, *[self.note] * self.print_note]))
        return [f"## {self.title}", self.note, formats.as_markdown(frame)], files


@dataclass(frozen=True)
class Plot:
    stem: str
    select: Callable[[list[Panel]], list[Panel]]  # with no panels, there is no plot
    draw: Callable[[list[Panel]], Figure]
    about: Callable[[list[Panel]], list[str]] = lambda panels: []  # sentences on what was found
    possible: Callable[[Outline], bool] = lambda outline: True

    @property
    def names(self) -> list[str]:
        return [f"{self.stem}.{suffix}" for suffix in figures.SUFFIXES]

    @property
    def passing(self) -> bool:
        return (
            self.stem not in METRICS
        )  # those stay, so that `run` and `offline` can share a folder

    def applies(self, panels: list[Panel]) -> bool:
        return bool(self.select(panels))

    def render(self, panels: list[Panel]) -> Rendered:
        if not (chosen := self.select(panels)):
            return [], {}
        files = figures.render(lambda: self.draw(chosen), self.stem)
        sentences = [formats.markdown_text(line) for line in self.about(panels)]
        return [f"![{self.stem}]({self.stem}.png)", *sentences], files


Section = Table | Plot


def _curves(metric: str) -> Plot:
    def select(panels: list[Panel]) -> list[Panel]:
        return [panel for panel in panels if panel.metric == metric]

    return Plot(metric, select, curves, possible=lambda outline: metric in outline.metrics)


def may_drift(data: dict[str, Any]) -> bool:
    """Whether a world with these settings can change as it is played."""
    return data.get("order") == "file" or bool(data.keys() & {"switch", "_target_"})


def _drifting(panels: list[Panel]) -> list[Panel]:
    totals = (panel for panel in panels if panel.metric in ("regret", "reward"))
    return [panel for panel in totals if may_drift(panel.config["data"])]


PLOTS = {metric: _curves(metric) for metric in METRICS}
PLOTS["recent"] = Plot(
    "recent",
    _drifting,
    functools.partial(curves, recent=True),
    possible=lambda outline: "online" in outline.modes and outline.drifts,
)
SWEEP = Plot(
    "sweep",
    lambda panels: panels * bool(sweeps.swept(panels)),
    sweeps.draw,
    possible=lambda o: o.jobs > 1,
)


def rankings(
    grids: Callable[[list[Panel]], dict[str, ranking.Grid]], possible: Callable[[Outline], bool]
) -> list[Section]:
    """`grids` gives those to rank by their titles, the fullest first. A lone one needs no title."""
    last: list[Any] = [None, None]

    def ranked(panels: list[Panel]) -> dict[str, ranking.Grid]:
        if last[0] is not panels:  # its tests are the dearest part of a large report
            last[:] = panels, {title: grid for title, grid in grids(panels).items() if grid}
        return last[1]  # type: ignore[no-any-return]

    def stacked(
        make: Callable[[ranking.Grid], pd.DataFrame],
    ) -> Callable[[list[Panel]], pd.DataFrame]:
        def table(panels: list[Panel]) -> pd.DataFrame:
            if not (frames := {title: make(grid) for title, grid in ranked(panels).items()}):
                return pd.DataFrame()
            frame = pd.concat(frames, names=["problems", None]).reset_index(level=0)
            return frame.drop(columns=["problems"] * ("" in frames)).reset_index(drop=True)

        return table

    def select(panels: list[Panel]) -> list[Panel]:
        return panels if ranked(panels) else []

    def about(panels: list[Panel]) -> list[str]:
        return [f"{t}: " * bool(t) + ranking.in_words(grid) for t, grid in ranked(panels).items()]

    note = (
        "Wins and losses are significant differences on one problem, against any other algorithm."
    )
    return [
        Plot(
            "ranking", select, lambda p: diagrams.critical_differences(ranked(p)), about, possible
        ),
        Table("ranking", "Ranking", stacked(ranking.table), possible, note),
        Table("pairs", "", stacked(lambda grid: grid.pairs), possible),
        Plot(
            "frontier",
            select,
            lambda p: diagrams.frontier(next(iter(ranked(p).values()))),
            possible=possible,
        ),
    ]


def several(outline: Outline) -> bool:
    return 1 < outline.problems < outline.jobs


TABLES: list[Section] = [
    Table(
        "overview",
        "Means with 95% intervals, the best in bold",
        tables.overview,
        several,
        printed=False,
    ),
    Table(
        "means",
        "Means with 95% intervals, and seconds a run by operation",
        tables.means,
        lambda outline: True,
    ),
    Table(
        "relative",
        "Regret as a percentage of a uniform policy's",
        tables.relative,
        lambda outline: "regret" in outline.metrics and outline.jobs > 1,
        printed=False,
    ),
    Table(
        "replay",
        "Mean reward when the log is replayed, with 95% intervals",
        tables.replays,
        lambda outline: "value" in outline.metrics and "online" in outline.modes,
        "Seeds replay the same log in different ways. Each figure is the mean over those replays.",
        print_note=True,
    ),
    Table(
        "values",
        "The learned policy's value on held-out rows, with 95% intervals",
        tables.values,
        lambda outline: "value" in outline.metrics and "offline" in outline.modes,
        "Seeds split the same log in different ways. Each figure is the mean over those splits.",
        print_note=True,
    ),
    Table(
        "diagnostics",
        "Diagnostics",
        tables.diagnostics,
        lambda outline: "offline" in outline.modes,
        "The effective dimension is that of the NTK matrix of the log's first inputs.",
    ),
    Table(
        "differences",
        "Differences, paired by seed",
        tables.differences,
        lambda outline: outline.jobs > 1,
        printed=False,
    ),
    Table("tuning", "Tuning", tables.tuning, lambda o: o.tuned, "Tuning seeds start at 1000."),
    Table("pulls", "", tables.pulls, lambda outline: "online" in outline.modes),
]
