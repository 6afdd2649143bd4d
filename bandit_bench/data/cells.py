"""Reads a column's cells as numbers or as text, however people have typed them."""

import contextlib
import re
import unicodedata
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from bandit_bench.errors import BenchError, unknown
from bandit_bench.problem import Array

# Among numbers, these mean that there is none. Among words, only an empty cell does.
_NO_NUMBER = {
    "", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "missing",
    "unknown", "\\n", "<na>", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!",
}  # fmt: skip
_NO_LABEL = {"", "?", "n/a", "#n/a", "nan", "null", "<na>", "\\n"}
_SPACES = "[ \u00a0\u202f'’]"
_DECORATION = r"^[$€£]\s*|\s*[$€£%]$|^'"


def fold(name: str) -> str:
    """A name without the differences that nobody means: case, spacing and Unicode's forms."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def decimal_mark(sample: pd.DataFrame, delimiter: str) -> str | None:
    """The mark in the cells that can be read only one way. It settles cells such as 1,234."""
    cells = pd.Series(sample.to_numpy().ravel(), dtype="str").dropna()
    point, comma = _notation(cells, ".", ","), _notation(cells, ",", ".")
    points, commas = (point & ~comma).any(), (comma & ~point).any()
    if points != commas:
        return "." if points else ","
    return "." if delimiter == "," else None


def find_column(frame: pd.DataFrame, wanted: str, setting: str) -> str:
    """The column of that name, whatever its letter case and spacing."""
    if wanted in frame.columns:
        return wanted

    matches: list[str] = [name for name in frame.columns if fold(name) == fold(wanted)]
    if len(matches) > 1:
        raise BenchError(f"{setting} {wanted!r} could be any of {matches}: give the exact name")
    if not matches:
        raise unknown(f"column for {setting}:", wanted, frame.columns)
    return matches[0]


def as_text(column: pd.Series) -> pd.Categorical:
    """Trimmed text, with "" for a missing cell. 1 and 1.0, or true and TRUE, are one value."""
    codes, distinct = pd.factorize(column)

    def spell(value: object) -> str:
        if isinstance(value, float | np.floating) and float(value).is_integer():
            return str(int(value))
        text = str(value).strip()
        return text.lower() if text.lower() in ("true", "false") else text

    merged, names = pd.factorize(np.array([*map(spell, distinct), ""], object), sort=True)
    return pd.Categorical.from_codes(merged[codes], names).remove_unused_categories()


def as_labels(column: pd.Series) -> tuple[Array, tuple[str, ...], bool]:
    """Each row's index among the labels (-1 for none), the labels, and if they are numbers."""
    numbers = as_numbers(column, strict=False)
    if numbers is not None:
        codes, distinct = pd.factorize(numbers, sort=True)
        names = [str(int(v)) if float(v).is_integer() else str(v) for v in distinct.tolist()]
        return codes, tuple(names), True
    text = as_text(column)
    text = text.remove_categories([name for name in text.categories if name.lower() in _NO_LABEL])
    spellings = pd.Series(text.categories).groupby(text.categories.str.casefold()).agg(list)
    for same in spellings[spellings.str.len() > 1]:
        if len(same[0]) > 1:  # single letters, as in handwriting data, do differ by case
            raise BenchError(
                f"the column {column.name!r} has {same[0]!r} and {same[1]!r}, which differ only in "
                "letter case: spell them alike, or rename one"
            )
    return text.codes.astype(np.int64), tuple(text.categories), False


def as_numbers(column: pd.Series, strict: bool = True) -> Array | None:
    """The column as numbers, with NaN for a missing one, or None if it is text.

    With `strict`, a numeric column with a few words in it is refused instead of taken for text.
    """
    if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(column):
        return None
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return np.asarray(column)
    if column.dtype.kind in "mM":
        seconds = (column - column.min()) if column.dtype.kind == "m" else _since_1970(column)
        return np.asarray(seconds.dt.total_seconds())
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
    elif (parsed := _parse(column.astype("str"), column.attrs.get("decimal"), strict)) is not None:
        values = parsed
    else:
        return None
    return np.where(np.isfinite(values), values, np.nan)


def _since_1970(moments: pd.Series) -> pd.Series:
    return pd.to_datetime(moments, utc=True) - pd.Timestamp(0, tz="UTC")


def _parse(text: pd.Series, mark: str | None, strict: bool) -> Array | None:
    if mark != ",":
        with contextlib.suppress(ValueError):  # the quick way, if every cell is a plain number
            return _floats(text)

    text = text.fillna("").str.strip()
    present = ~text.str.lower().isin(_NO_NUMBER)
    cells = text[present].str.replace("−", "-").str.replace(_DECORATION, "", regex=True)
    cells = cells.str.replace(rf"{_SPACES}(\d\d\d)", r"\1", regex=True)
    cells = cells.str.replace(r"^\((.*)\)$|^([^-]*)-$", r"-\1\2", regex=True)  # as accountants do
    point, comma = _notation(cells, ".", ","), _notation(cells, ",", ".")
    uses_comma = comma.sum() > point.sum()
    if point.all() and comma.all():
        uses_comma, unclear = mark == ",", cells.str.contains(",")
        if mark is None and unclear.any():
            raise BenchError(
                f"in the column {text.name!r}, the comma in {text[unclear.idxmax()]!r} could be a "
                "decimal mark or a thousands separator: write the numbers as 1234.5"
            )
    readable = comma if uses_comma else point
    if not readable.all():
        if strict and (moments := _dates(text.where(present))) is not None:
            return np.asarray(_since_1970(moments).dt.total_seconds())
        if strict and (point | comma).mean() > 0.9 and cells[point | comma].nunique() > 10:
            row = readable.idxmin()
            raise BenchError(
                f"the column {text.name!r} is numeric, but data row {row + 1} has {text[row]!r}: "
                "correct or empty that cell, or leave the column out with data.drop"
            )
        return None
    decimal, thousands = ",." if uses_comma else ".,"
    plain = cells.str.replace(thousands, "").str.replace(decimal, ".")
    values = np.full(len(text), np.nan)
    values[present.to_numpy()] = _floats(plain.str.lstrip("+"))
    return values


def _dates(text: pd.Series) -> pd.Series | None:
    """The cells as moments, if pandas finds one format that fits them all."""
    cells = text.dropna()
    with warnings.catch_warnings(action="ignore"):
        formats = {
            guess_datetime_format(cells.iloc[0], dayfirst) or "" for dayfirst in (False, True)
        }
    if re.match(r"\d{4}-\d\d-\d\d", cells.iloc[0]):
        formats = {"ISO8601"}
    usable = [f for f in formats if f == "ISO8601" or ("%d" in f and not re.match("%Y.%d", f))]
    readings = [pd.to_datetime(text, format=f, utc=True, errors="coerce") for f in usable]
    readings = [moments for moments in readings if moments.count() == len(cells)]
    if len(readings) > 1 and not readings[0].equals(readings[1]):
        raise BenchError(
            f"in the column {text.name!r}, {cells.iloc[0]!r} could have day or month first: "
            "write dates as 2024-01-31, or leave the column out with data.drop"
        )
    return readings[0] if readings else None


def _floats(text: pd.Series) -> Array:
    return np.asarray(pa.array(text).cast(pa.float64()), np.float64)


def _notation(cells: pd.Series, decimal: str, thousands: str) -> pd.Series:
    """Which cells are numbers, given these two marks."""
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+)"
    number = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?"
    return cells.str.fullmatch(rf"[-+]?({number}|[iI]nf(inity)?)")
