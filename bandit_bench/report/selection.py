"""Which runs a report shows, and under what names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from bandit_bench.errors import BenchError, unknown
from bandit_bench.execution.store import Run
from bandit_bench.report.groups import arrange, grouped, spelled
from bandit_bench.report.tables import with_settings


def only(runs: list[Run], conditions: Iterable[str]) -> list[Run]:
    """Those that meet every `key=a,b`. The keys are summary.csv's, or the command line's."""
    rows = [with_settings(run.header, {}) for run in runs]
    kept = set(range(len(runs)))
    for condition in conditions:
        key, wanted = _halves(condition, "--only", "algo=linucb,lin_ts")
        columns = {column for row in rows for column in row}
        if (
            column := next((k for k in (key, key.partition(".")[2]) if k in columns), None)
        ) is None:
            raise unknown("setting for --only:", key, columns)
        cells = [_text(row.get(column)) for row in rows]
        values = {_text(wanted)} if _text(wanted) in cells else set(map(_text, wanted.split(",")))
        for value in values.difference(cells):
            raise unknown(f"{key} for --only:", value, set(cells))
        kept = {place for place in kept if cells[place] in values}
    if not kept:
        raise BenchError("no run meets all the conditions of --only")
    return [runs[place] for place in sorted(kept)]


def _text(value: Any) -> str:
    """The same for 0.10 and 0.1."""
    try:
        return spelled(float(value) if isinstance(value, str) else value)
    except ValueError:
        return "none" if value == "null" else str(value)


def renamed(runs: list[Run], changes: Sequence[str]) -> list[Run]:
    """After each `old=new`, where `old` is an algorithm, a legend's label or a data set."""
    groups = [group for panel in arrange(runs) for group in panel.groups] if changes else []
    abouts: dict[str, dict[str, str]] = {group.header.group: {} for group in groups}
    for change in changes:
        known = [
            {"name": (g.algo, g.name, g.label, g.legend), "title": (g.data, g.problem)}
            for g in groups
        ]
        names = {name for each in known for own in each.values() for name in own}
        # Either side may hold an equals sign, so the old name is the longest that fits.
        old = max((name for name in names if change.startswith(f"{name}=")), key=len, default=None)
        if old is None:
            raise unknown(
                "name for --rename:", _halves(change, "--rename", "linucb=Ours")[0], names
            )
        for group, each in zip(groups, known, strict=True):
            new = {key: change[len(old) + 1 :] for key, own in each.items() if old in own}
            abouts[group.header.group] |= new
    return [
        replace(run, header=replace(run.header, about=run.header.about | new))
        if (new := abouts.get(run.header.group, {}))
        else run
        for run in runs
    ]


def _halves(text: str, option: str, example: str) -> tuple[str, str]:
    first, _, second = text.partition("=")
    if not (first and second):
        raise BenchError(f"{option} {text} must look like {option} {example}")
    return first, second


def newest(runs: list[Run]) -> tuple[list[Run], list[str]]:
    """Only the last version of a user's code, and a sentence for each that had others."""

    def older(
        candidates: list[Run], key: Callable[[Run], Any], version: Callable[[Run], Any]
    ) -> Iterator[Run]:
        for same in grouped(candidates, key):
            last = version(max(same, key=lambda run: run.written))
            yield from (run for run in same if version(run) != last)

    theirs = [run for run in runs if _is_a_users(run)]
    old = [
        *older(theirs, lambda r: (repr(r.header.config), r.header.table), lambda r: r.header.source)
    ]
    # An edited algorithm's earlier runs are old even on data that it has not been run on again.
    marked = [run for run in theirs if run.header.about.get("code")]
    old += older(marked, _algorithm, lambda run: run.header.about["code"])
    dropped = {id(run): run for run in old}
    notes = [
        f"The code behind {same[0].header.config['algo']['name']} has changed, so {len(same):,} of "
        "its runs, from older versions, are left out; --all-versions shows them."
        for same in grouped(dropped.values(), lambda run: run.header.config["algo"]["name"])
    ]
    return [run for run in runs if id(run) not in dropped], notes


def _algorithm(run: Run) -> tuple[Any, ...]:
    algo = run.header.config["algo"]
    return algo["name"], algo.get("_target_"), algo.get("trunk")


def _is_a_users(run: Run) -> bool:
    config = run.header.config
    return "code" in run.header.about or any(
        "_target_" in config[part] for part in ("algo", "data")
    )
