"""The columns that are not contexts: the label or action, rewards, propensities and offers."""

import re
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench.data.cells import Notation, as_numbers
from bandit_bench.data.names import Labels, as_labels, places_of
from bandit_bench.data.table import Offers
from bandit_bench.data.text import GAPS
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array
from bandit_bench.limits import MAX_ARMS

_ANSWERS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def read_arms(column: pd.Series, key: str) -> Labels:
    labels = as_labels(column)
    arms, labelled = labels.names, int((labels.codes >= 0).sum())
    subject = f"the {key} column {column.name!r}"
    if len(arms) < 2:
        found = f"only one value, {arms[0]!r}" if arms else "no values"
        raise BenchError(f"{subject} has {found}: a bandit needs at least two arms")
    numeric = pd.Series(arms).str.fullmatch(r"\PL*\d\PL*|[-\d.]+[eE][-+]?\d+").mean() > 0.9
    fractions = numeric and any("." in arm or "," in arm for arm in arms)
    sparse = labelled < (5 if numeric else 2) * len(arms)
    # Versions and prices are fractions too, so only a table's label is refused for being one.
    if len(arms) > (10 if fractions else 20) and (sparse or (fractions and key == "label")):
        looks = "continuous" if numeric else "like an ID or free text"
        raise BenchError(
            f"{subject} looks {looks} ({len(arms):,} different values in {labelled:,} rows): "
            "it must hold classes"
        )
    if len(arms) > MAX_ARMS:
        raise BenchError(f"{subject} has {len(arms):,} values; the limit is {MAX_ARMS:,} arms")
    return labels


def read_rewards(column: pd.Series, usable: Array) -> Array:
    values = _numbers(column, "reward")
    blank = usable & np.isnan(values)
    if blank.any() and len(given := np.unique(values[usable & ~blank])) == 1:
        raise BenchError(
            f"the reward column {column.name!r} is blank in {blank.sum():,} rows, from data row "
            f"{blank.argmax() + 1}, and every reward that is given is {given[0]:g}. Say what a "
            "blank means: if it is no reward, write 0 there"
        )
    return values


def read_propensities(column: pd.Series, usable: Array) -> Array:
    values = _numbers(column, "propensity")
    if column.dtype.kind == "O":
        values = values / np.where(column.astype("str").str.contains("[%％]"), 100, 1)
    bad = np.flatnonzero(usable & ~((values > 0) & (values <= 1)))
    if len(bad):
        raise BenchError(
            f"the propensity column {column.name!r} must be above 0 and at most 1, but data row "
            f"{bad[0] + 1} has {str(column.iloc[bad[0]])!r} ({len(bad):,} such rows)"
        )
    return values


def read_arms_rewards(frame: pd.DataFrame) -> Array:
    """(rows, K) from a column for each arm, with NaN where the arm is not on offer."""
    if not 2 <= frame.shape[1] <= MAX_ARMS:
        raise BenchError(
            f"data.rewards must name 2 to {MAX_ARMS:,} columns, one for each arm, and it names "
            f"{frame.shape[1]:,}"
        )
    rewards = np.stack([_numbers(column, "reward") for _, column in frame.items()], axis=1)
    blank = np.isnan(rewards)
    if (nothing := blank.all(axis=1)).any():
        raise BenchError(
            f"data row {nothing.argmax() + 1} has nothing on offer: all its reward columns are "
            f"blank. Remove such rows ({nothing.sum():,} in all), or write 0 for no reward"
        )
    last, totals = np.nan_to_num(rewards[-1]), np.nansum(rewards[:-1], axis=0)
    if len(rewards) > 9 and totals.any() and np.allclose(last, totals, rtol=1e-3, atol=0):
        raise BenchError(f"data row {len(rewards)} holds the totals of the rewards: remove it")
    if np.nanmin(rewards) == np.nanmax(rewards):
        raise BenchError(
            f"every reward that is given is {np.nanmin(rewards):g}, so no arm is better than "
            "another. A blank means that the arm is not on offer: for no reward, write 0"
        )
    return rewards


def read_offers(
    column: pd.Series, arms: tuple[str, ...], taken: Array | None = None
) -> tuple[Offers, list[str]]:
    """The arms that each row allowed, and any other names that are listed."""
    if column.dtype.kind == "O" and not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(_as_tuple)
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    sets, others = np.zeros((len(cells), len(arms)), bool), dict[str, None]()
    for row, cell in enumerate(cells):
        sets[row], unknown = offered_by(cell, arms)
        others |= dict.fromkeys(unknown)
    allowed = sets.max(axis=1)[codes] if taken is None else sets[codes, taken]
    if not allowed.all():
        first = allowed.argmin()
        arm = "any arm" if taken is None else f"{arms[taken[first]]!r}, the arm that was taken"
        raise BenchError(
            f"in data row {column.index[first] + 1}, {column.name!r} does not list {arm}: it has "
            f"{str(cells[codes[first]])!r}. Separate the arms with |"
        )
    return Offers(sets, codes), list(others)


def offered_by(cell: Any, arms: tuple[str, ...]) -> tuple[Array, list[str]]:
    """(K,) booleans from a list or its text, and the names in it that are no arm's."""
    listed = [*cell] if pd.api.types.is_list_like(cell) else _listed(str(cell), arms)
    places = places_of(listed, arms)
    unknown = [str(name) for name, place in zip(listed, places, strict=True) if place < 0]
    return np.bincount(places[places >= 0], minlength=len(arms)) > 0, unknown


def _as_tuple(cell: Any) -> Any:
    return tuple(cell) if pd.api.types.is_list_like(cell) else cell


def _listed(text: str, arms: tuple[str, ...]) -> list[str]:
    """a|b, a;b, [a, b] or a b: split at whichever gives the most arms' names."""
    inside = text.strip().removeprefix("[").removesuffix("]")
    splits = [[text], *(re.split(mark, inside) for mark in (r"\|", ";", ",", r"(?<=') +", " +"))]
    splits = [[name.strip(" '\"") for name in names if name.strip()] for names in splits]
    return max(splits, key=lambda names: (places_of(names, arms) >= 0).sum())


def _numbers(column: pd.Series, key: str) -> Array:
    notation, words = Notation(mark=column.attrs.get("decimal")), column
    if not (found := as_numbers(column, notation)):
        words = column.astype("str").str.strip()
        words = words.str.lower().map(_ANSWERS).fillna(words).astype("str")
        found = as_numbers(words, notation)
    if not found or (found[1].kind == "dates" and column.dtype.kind != "m"):
        words = words.astype("str").fillna("")
        row = (~words.str.lower().isin(GAPS) * (2 - words.str.fullmatch(r"\PL+"))).argmax()
        raise BenchError(
            f"the {key} column {column.name!r} must hold numbers, or true and false, but data row "
            f"{row + 1} has {str(column.iloc[row])!r}"
        )
    values = found[0].astype(np.float64)
    if len(gaps := np.flatnonzero(np.isnan(values) & column.notna())):
        endless = column.iloc[gaps].astype("str").str.fullmatch(r"\s*[-+]?inf(inity)?\s*", False)
        if endless.any() and key == "reward":
            row = gaps[endless.argmax()] + 1
            raise BenchError(f"the reward column {column.name!r} is infinite in data row {row}")
    return values
