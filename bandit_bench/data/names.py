"""Names: of columns, of arms and of categories. A name is text, and never a quantity."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bandit_bench.errors import BenchError, unknown
from bandit_bench.interface import Array

_WHOLE = re.compile(r"[-+]?[0-9]+")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width ASCII


@dataclass(frozen=True)
class Labels:
    codes: Array  # each row's index among the names, or -1 for an empty cell
    names: tuple[str, ...]
    values: pd.Series  # for each name, the column's own value


def fold(name: str) -> str:
    """A column's name without what nobody means by it: case, spacing and Unicode's forms."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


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


def matching(names: Iterable[str], pattern: str) -> list[str]:
    """The names that fit a pattern in which * stands for any text. Without a *, there are none."""
    shape = ".*".join(map(re.escape, pattern.split("*")))
    return [name for name in names if "*" in pattern and re.fullmatch(shape, name, re.IGNORECASE)]


def find_columns(frame: pd.DataFrame, wanted: Iterable[str], setting: str) -> list[str]:
    """Each column once. A name that no column has may be a pattern, such as label_*."""
    found: list[str] = []
    for name in wanted:
        patterned = name not in frame.columns and matching(frame.columns, name)
        found += patterned or [find_column(frame, name, setting)]
    return list(dict.fromkeys(found))


def as_categories(column: pd.Series) -> pd.Categorical:
    """A context's values, with "" for a missing one. Spacing, and the case of TRUE, are ignored."""
    codes, values = _distinct(column)
    keys = [*map(category_key, values.array)]
    merged, names = pd.factorize(np.array([*keys, ""], object), sort=True)
    return pd.Categorical.from_codes(merged[codes], names).remove_unused_categories()


def category_key(value: object) -> str:
    key = spelling_key(" ".join(str(value).split()))
    return key.lower() if key.lower() in ("true", "false") else key


def as_labels(column: pd.Series) -> Labels:
    """Different text is a different label, but for Unicode's equivalents and the .0 of 7.0."""
    codes, values = _distinct(column)
    if values.dtype.kind == "f" and values.abs().max() > 2**53:
        raise BenchError(
            f"the column {column.name!r} holds {values.abs().max()}, and floating-point numbers "
            "of that size have lost their last digits: store the labels as text or as integers"
        )
    spellings = [unicodedata.normalize("NFC", str(value).strip()) for value in values.array]
    keys = [spelling_key(spelling) for spelling in spellings]
    # A label is shown in its shortest spelling, whichever row comes first.
    longest_first = sorted(range(len(keys)), key=lambda i: (-len(spellings[i]), spellings[i]))
    places = {keys[index]: index for index in longest_first if keys[index]}
    ordered = sorted(places)
    whole = all(map(_WHOLE.fullmatch, ordered))
    with contextlib.suppress(ValueError):  # words keep the alphabet's order
        ordered = sorted(ordered, key=int if whole else float)
    _refuse_look_alikes(ordered, column.name)
    chosen = [places[key] for key in ordered]
    return Labels(
        pd.Index(ordered, dtype=object).get_indexer([*keys, ""])[codes].astype(np.int64),
        tuple(ordered if whole else (spellings[index] for index in chosen)),
        values.iloc[chosen].reset_index(drop=True),
    )


def places_of(wanted: Iterable[object], names: Iterable[str]) -> Array:
    """Where each of these stands among the names of arms, or −1."""
    places = {spelling_key(name): place for place, name in enumerate(names)}
    return np.array([places.get(spelling_key(str(each).strip()), -1) for each in wanted], np.int64)


def typed(texts: pd.Series) -> pd.Series:
    """A text file's labels as numbers or booleans, if each would be written the same way again."""
    if set(texts) == {"True", "False"}:
        return texts == "True"
    numbers = pd.to_numeric(texts, errors="coerce")
    same = [*map(spelling_key, map(str, numbers))] == [*map(spelling_key, texts)]
    return numbers if same and numbers.notna().all() else texts


def _distinct(column: pd.Series) -> tuple[Array, pd.Series]:
    try:
        codes, values = pd.factorize(column)
    except TypeError, NotImplementedError:
        raise BenchError(f"the column {column.name!r} must hold one value in each row") from None
    return codes, pd.Series(values).infer_objects()


def spelling_key(text: str) -> str:
    """The same for two spellings of one name."""
    whole = text.endswith(".0") and _WHOLE.fullmatch(text[:-2])
    return text[:-2] if whole else unicodedata.normalize("NFC", text)


def _refuse_look_alikes(names: list[str], column: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        plain = " ".join(name.translate(_NARROW).removesuffix(".").split())
        # Single letters, as in handwriting data, do differ by case.
        other = seen.setdefault(plain.casefold() if len(plain) > 1 else plain, name)
        if other != name:
            raise BenchError(
                f"the column {column!r} has {other!r} and {name!r}, which differ only in letter "
                "case, spacing, width or a final period: spell them alike, or rename one"
            )
