"""Reads a column's cells as numbers or as text, however people have typed them."""

import numpy as np
import pandas as pd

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


def find_column(frame: pd.DataFrame, wanted: str, setting: str) -> str:
    """The column of that name, whatever its letter case and spacing."""
    if wanted in frame.columns:
        return wanted

    def fold(name: str) -> str:
        return " ".join(name.casefold().replace("_", " ").split())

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
    """Each row's index among the sorted labels (-1 for none), the labels, and if they are numbers."""
    numbers = as_numbers(column, strict=False) if column.dtype != bool else None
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
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
        return np.asarray(column, np.uint8 if column.dtype == bool else None)
    if column.dtype.kind in "mM":
        seconds = (column - column.min()) if column.dtype.kind == "m" else _since_1970(column)
        return np.asarray(seconds.dt.total_seconds())
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
    elif (parsed := _parse(column.astype("str").fillna("").str.strip(), strict)) is not None:
        values = parsed
    else:
        return None
    return np.where(np.isfinite(values), values, np.nan)


def _since_1970(moments: pd.Series) -> pd.Series:
    return pd.to_datetime(moments, utc=True) - pd.Timestamp(0, tz="UTC")


def _parse(text: pd.Series, strict: bool) -> Array | None:
    try:
        return np.asarray(text.astype("float64[pyarrow]"), np.float64)
    except (ValueError, TypeError):
        pass  # not every cell is a plain number

    present = ~text.str.lower().isin(_NO_NUMBER)
    cells = text[present].str.replace("−", "-").str.replace(_DECORATION, "", regex=True)
    cells = cells.str.replace(rf"(\d){_SPACES}(\d\d\d)", r"\1\2", regex=True)
    cells = cells.str.replace(rf"(\d){_SPACES}(\d\d\d)", r"\1\2", regex=True)
    point, comma = _notation(cells, ".", ","), _notation(cells, ",", ".")
    if point.all() and comma.all() and cells.str.contains(",").any():
        if not text.attrs.get("decimal"):
            example = text[cells.index[cells.str.contains(",")][0]]
            raise BenchError(
                f"in the column {text.name!r}, the comma in {example!r} could be a decimal mark or "
                "a thousands separator: save the numbers without thousands separators"
            )
        uses_comma = text.attrs["decimal"] == ","
    elif point.all() and comma.all():
        uses_comma = text.attrs.get("decimal") == ","
    else:
        uses_comma = comma.sum() > point.sum()
    readable = comma if uses_comma else point
    if not readable.all():
        if cells.str.match(r"\d{4}-\d\d-\d\d").all():
            moments = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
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
    values[present.to_numpy()] = np.asarray(plain.str.lstrip("+").astype("float64[pyarrow]"))
    return values


def _notation(cells: pd.Series, decimal: str, thousands: str) -> pd.Series:
    """Which cells are numbers, given these two marks."""
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+)"
    number = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?"
    return cells.str.fullmatch(rf"[-+]?({number}|[iI]nf(inity)?)")
