"""What belongs to one paper: its figures, its published numbers, and verdicts on its claims."""

from collections.abc import Sequence
from dataclasses import replace

from bandit_bench.report.ranking import grid
from bandit_bench.report.sections import PLOTS, SWEEP, TABLES, Section, Table, rankings, several
from bandit_bench.studies import (
    ablation,
    figure1,
    figure2,
    leaderboard,
    neuralcb,
    preprint,
    records,
    table2,
    verdicts,
)

# A report, in the order of its page. Sections that its runs cannot fill are left out.
_USUAL: list[Section] = [
    verdicts.VERDICTS,
    table2.TABLE_2,
    table2.SECTION_A1,
    records.RECORDS,
    *TABLES,
]
# What an experiment's page opens with, in place of the usual sections of those names.
_OPENINGS: dict[str | None, Sequence[Section]] = {
    "preprint": preprint.OPENING,
    "figure1": figure1.OPENING,
    "figure2": figure2.OPENING,
    "table2": [*table2.OPENING, *_USUAL],  # its curves are too short to mean much, and come last
    "ablation": ablation.OPENING,
    "records": [replace(PLOTS["regret"], about=records.about), records.RECORDS],
    "worlds": [each for each in TABLES if each.stem == "relative"],
    "offline": [replace(PLOTS["suboptimality"], draw=neuralcb.draw, about=verdicts.found)],
}


def sections(experiment: str | None) -> list[Section]:
    # Our experiments draw their own sweeps, and a paper's has its verdicts for a ranking.
    general: list[Section] = [SWEEP] * (experiment not in _OPENINGS)
    if experiment not in _OPENINGS.keys() - {"worlds"}:
        general += rankings(lambda panels: {"": grid(panels)}, several)
    opening = (
        leaderboard.opening() if experiment == "leaderboard" else _OPENINGS.get(experiment, ())
    )
    by_name: dict[tuple[type, str], Section] = {}
    for section in (*opening, *PLOTS.values(), *general, *_USUAL):
        by_name.setdefault((type(section), section.stem), section)
    if experiment in ("leaderboard", "worlds"):  # they are about no paper's claims
        del by_name[Table, "verdicts"]
    return list(by_name.values())
