"""Algorithms ranked across problems, after Demšar (2006). docs/reports.md has the method."""

import itertools
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench.report.groups import Group, Panel, differences, grouped
from bandit_bench.report.statistics import number

LEVEL = 0.05
_MOST = 40  # algorithms


@dataclass
class Grid:
    """A group for each problem, in the rows, and each algorithm, in the columns."""

    groups: pd.DataFrame
    left_out: list[str]  # algorithms that did not play all these problems

    def __bool__(self) -> bool:
        return len(self.groups) > 1 and 1 < len(self.groups.columns) <= _MOST

    def on(self, problems: Iterable[bool]) -> Grid:
        return Grid(self.groups[[*problems]], self.left_out)

    @property
    def metric(self) -> str:
        return str(self.groups.iat[0, 0].metric)

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.groups.map(lambda group: group.outcome.mean())

    @property
    def sign(self) -> int:
        """By which lower is better."""
        return -1 if self.metric == "reward" else 1

    @cached_property
    def ranks(self) -> pd.Series:
        """Each algorithm's mean rank, the best first."""
        return (self.sign * self.means).rank(axis=1).mean().sort_values(kind="stable")

    @cached_property
    def relative(self) -> pd.Series:
        """The geometric mean of the ratio to each problem's best, where that is above 0."""
        best = self.means.min(axis=1)
        ratios = self.means.div(best, axis=0)[(best > 0) & (self.sign > 0)]
        return np.exp(np.log(ratios).mean())

    @cached_property
    def seconds(self) -> pd.Series:
        return self.groups.map(lambda group: group.measure("seconds").mean()).mean()

    @cached_property
    def frontier(self) -> pd.Index:
        """Those that no quicker algorithm beats, the quickest first."""
        scores = self.relative.fillna(self.ranks)[self.seconds.sort_values().index]
        return scores.index[scores < scores.cummin().shift(fill_value=np.inf)]

    @cached_property
    def critical_difference(self) -> float:
        """Nemenyi's: mean ranks that are further apart differ significantly."""
        from scipy.stats import studentized_range

        problems, count = self.groups.shape
        quantile = studentized_range.ppf(1 - LEVEL, count, np.inf) / 2**0.5
        return float(quantile * (count * (count + 1) / (6 * problems)) ** 0.5)

    @cached_property
    def friedman(self) -> float:
        """The chance of ranks so unequal if all were alike. It needs three algorithms."""
        from scipy.stats import friedmanchisquare

        with np.errstate(all="ignore"):
            enough = self.groups.shape[1] > 2
            return float(friedmanchisquare(*self.means.T.to_numpy()).pvalue) if enough else np.nan

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Wins, ties and losses for each pair, the better ranked first."""
        from scipy import stats

        pairs = list(itertools.combinations(self.ranks.index, 2))
        first, second = ([pair[side] for pair in pairs] for side in (0, 1))
        ours, theirs = self.means[first].to_numpy(), self.means[second].to_numpy()
        gains = self.sign * (theirs - ours)
        with warnings.catch_warnings(action="ignore"):  # of samples that are too few, or all equal
            chances = np.array([_chances(row, pairs) for _, row in self.groups.iterrows()])
            shares = np.nan_to_num(gains / (np.abs(ours) + np.abs(theirs)))
            overall = [stats.wilcoxon(each).pvalue if each.any() else 1.0 for each in shares.T]
        chances = np.where(np.isnan(chances), 1, chances)
        sure = stats.false_discovery_control(chances, axis=None).reshape(chances.shape) <= LEVEL
        counts = {"wins": sure & (gains > 0), "ties": ~sure, "losses": sure & (gains < 0)}
        return pd.DataFrame(
            {"first": first, "second": second}
            | {name: each.sum(axis=0) for name, each in counts.items()}
            | {"lower mean" if self.sign > 0 else "higher mean": (gains > 0).sum(axis=0)}
            | {"p across problems": stats.false_discovery_control(overall).round(6)}
        )


def _chances(groups: pd.Series, pairs: list[tuple[str, str]]) -> Any:
    """The p-value of each pair on one problem: by seed where a seed gave both the same rounds."""
    from scipy import stats

    outcomes = pd.DataFrame({name: group.outcome for name, group in groups.items()})
    first, second = (outcomes[[pair[side] for pair in pairs]].to_numpy() for side in (0, 1))
    omit: dict[str, Any] = {"nan_policy": "omit"} if outcomes.isna().any(axis=None) else {}
    chances = stats.ttest_rel(first, second, **omit).pvalue
    tables = np.array([groups[a].header.table == groups[b].header.table for a, b in pairs])
    if not (paired := tables & (np.isfinite(first - second).sum(axis=0) > 1)).all():
        unpaired = stats.ttest_ind(first, second, equal_var=False, **omit).pvalue
        return np.where(paired, chances, unpaired)
    return chances


def grid(panels: list[Panel]) -> Grid:
    """The most algorithms and problems of which every one played every one, with all of a user's.

    Of two groups for one place, the first counts.
    """
    placed = [(p, group) for p in panels if p.metric != "value" for group in p.groups]
    names = _names([group for _, group in placed])
    cells: dict[str, dict[tuple[str, str, int], Group]] = {}
    for (panel, group), name in zip(placed, names, strict=True):
        # Copies of a named table differ in the order of their rows, and are still one problem.
        named = "id" in group.header.config["data"]
        title = re.sub(r" table=\w+", "", panel.title) if named else panel.title
        cells.setdefault(name, {}).setdefault((title, group.metric, group.rounds), group)

    def block(problems: set[Any]) -> tuple[tuple[bool, int, int], list[Any], list[str]]:
        present = [name for name, own in cells.items() if problems <= own.keys()]
        users = sum(not next(iter(cells[name].values())).built_in for name in present)
        worth = min(len(present), len(problems)) > 1, users, len(present) * len(problems)
        return worth, [key for key in cells[present[0]] if key in problems], present

    sets = {
        frozenset(key for key in own if key[1] == metric)
        for own in cells.values()
        for _, metric, _ in own
    }
    if not sets:
        return Grid(pd.DataFrame(), [])
    _, problems, present = max(
        (block(set(each)) for each in sorted(sets, key=sorted)), key=lambda b: b[0]
    )
    titles = [title for title, _, _ in problems]
    if len(set(titles)) < len(titles):
        titles = [f"{title} rounds={rounds}" for title, _, rounds in problems]
    groups = pd.DataFrame(
        {name: [cells[name][key] for key in problems] for name in present}, titles
    )
    return Grid(groups, [name for name in cells if name not in present])


def _names(groups: list[Group]) -> list[str]:
    """A name that holds across problems: the algorithm's, and the settings that set it apart."""
    protocols, names = {group.protocol for group in groups if group.built_in}, {}

    def chosen(group: Group) -> dict[str, Any]:
        about, config = group.header.about, group.header.config
        changed = {} if "tuning" in about else about["changed"]
        own = {key.partition(".")[2]: value for key, value in changed.items()}
        own |= {"items": True} if "items" in config["data"] else {}
        own |= {} if config["lookahead"] else {"lookahead": False}
        return own | ({"implementation": "plain"} if config["implementation"] == "plain" else {})

    for same in grouped(groups, lambda group: (group.name, group.built_in and group.protocol)):
        for group, words in zip(same, differences([*map(chosen, same)]), strict=True):
            protocol = [f"({group.protocol})"] * (group.built_in and protocols != {"tuned"})
            names[id(group)] = " ".join([group.name, *words, *protocol])
    return [names[id(group)] for group in groups]


def table(grid: Grid) -> pd.DataFrame:
    if not grid:
        return pd.DataFrame()
    pairs, order = grid.pairs, grid.ranks.index
    totals = {
        name: pairs[name].groupby(pairs["first"]).sum().reindex(order, fill_value=0)
        + pairs[mirror].groupby(pairs.second).sum().reindex(order, fill_value=0)
        for name, mirror in (("wins", "losses"), ("ties", "ties"), ("losses", "wins"))
    }
    signed = grid.sign * grid.means
    columns = {
        "algorithm": order.to_series(),
        "mean rank": grid.ranks.map("{:.2f}".format),
        "best on": signed.eq(signed.min(axis=1), axis=0).sum(),
        **totals,
        "relative to the best": grid.relative.map("{:.3f}".format).replace("nan", ""),
        "seconds": grid.seconds.map(number).str.replace(",", ""),
        "on the frontier": pd.Series(np.where(order.isin(grid.frontier), "yes", ""), order),
    }
    return pd.DataFrame(columns).loc[order].reset_index(drop=True)


def in_words(grid: Grid) -> str:
    problems, count = grid.groups.shape
    words = f"{count} algorithms are ranked on {problems} problems."
    words += "" if np.isnan(grid.friedman) else f" Friedman's test gives p = {grid.friedman:.2g}."
    words += f" Mean ranks over {grid.critical_difference:.2f} apart differ at the 5% level."
    groups = grid.groups.to_numpy().ravel()
    if len({group.header.about["hardware"] for group in groups}) > 1:
        words += " The seconds come from more than one machine."
    if len({group.encoding for group in grid.groups.iloc[0]}) > 1:
        words += " They were not all shown the same encoding."
    left_out = f" These did not play them all, and are left out: {', '.join(grid.left_out)}."
    return words + left_out * bool(grid.left_out)
