"""The leaderboard: its two halves are ranked apart, and a user's runs beside our published ones."""

from bandit_bench.config.files import CONFIGS
from bandit_bench.report.folder import load
from bandit_bench.report.groups import Panel, arrange
from bandit_bench.report.ranking import Grid, grid
from bandit_bench.report.sections import Section, rankings

PUBLISHED = CONFIGS.parent / "results" / "leaderboard"
TUNING_HALF = (
    "statlog", "magic", "covertype", "mnist", "mushroom", "adult", "abalone", "cmc", "electricity",
    "jm1", "letter", "optdigits", "page-blocks", "pendigits", "satimage", "segment", "spambase",
    "yeast",
)  # fmt: skip


def opening() -> list[Section]:
    return rankings(_halves, lambda outline: True)


def _halves(panels: list[Panel]) -> dict[str, Grid]:
    whole = grid(_with_published(panels))
    tuned = [group.data in TUNING_HALF for group in whole.groups.iloc[:, 0]] if whole else []
    if not tuned:
        return {}
    halves = {"untouched half": whole.on(not x for x in tuned), "tuning half": whole.on(tuned)}
    return {"all tables": whole} | halves if all(halves.values()) else {_only(tuned): whole}


def _only(tuned: list[bool]) -> str:
    return "tuning half" if all(tuned) else "both halves" if any(tuned) else "untouched half"


def _with_published(panels: list[Panel]) -> list[Panel]:
    """The user's own come first, so they stand in for ours where both have run the same."""
    if not any(PUBLISHED.glob("*.parquet")):
        return panels
    own = [group for panel in panels for group in panel.groups]
    problems, known = {(g.data, g.rounds) for g in own}, {g.header.group for g in own}
    published = [
        run
        for run in load(PUBLISHED)
        if (run.header.config["data"]["name"], run.header.config["rounds"]) in problems
        and run.header.group not in known
    ]
    together = arrange([run for group in own for run in group.runs] + published)
    parts = [Panel(panel.title, [group]) for panel in together for group in panel.groups]
    return sorted(parts, key=lambda part: part.groups[0].header.group not in known)
