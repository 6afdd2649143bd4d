"""The columns that are not contexts: the label or action, the reward and the propensity."""

import numpy as np
import pandas as pd

from bandit_bench.data.cells import Notation, as_numbers
from bandit_bench.data.names import Labels, as_labels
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
    return found[0].astype(np.float64)
