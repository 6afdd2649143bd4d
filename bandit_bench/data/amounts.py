"""Amounts as spreadsheets write them. Arrow parses the digits, and Babel knows the currencies."""

import functools
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit_bench.data.text import Text, matches, replaced
from bandit_bench.interface import Array

_DIGITS = r"[.,]?\d(?:[\d.,]|[ '’]\d)*(?:[eE][-+]?\d+)?"
_FRACTION = r"[\d, ]*\.\d+|[\d. ]*,\d+"
_SIGNS = {"#": 1, "+#": 1, "-#": -1, "#-": -1, "(#)": -1, "(-#)": -1}
_LOCAL_CURRENCIES = "kr zł kč ft lei лв руб р грн tl rs rp rm fr sfr din kn 円 元 원"
# One number with a sign or a unit that we may not know, such as $1.2M or 12 kg.
_QUANTITY = (
    rf"[^\pL\d]*(\p{{Sc}}[^\pL\d]*{_DIGITS}|{_FRACTION}|{_DIGITS}[ %\p{{Sc}}])\D{{0,8}}"
    rf"|\W?\pL{{1,3}}\.? \W?({_FRACTION})\W?|-?(\d+ )?\d\d?/\d\d?|-?\d+[kKM]"
)
_CORRECT = ": write it as a plain number, empty it, or leave the column out with data.drop"


def plain(cells: pa.Array, mark: str | None) -> Array | None:
    """The quick way, if every cell is a bare number that can be read only one way."""
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        values = np.asarray(cells.cast(pa.float64()), np.float64)
    except pa.ArrowInvalid:
        return None
    return values if mark or not matches(cells, r"-?\d{1,3}\.\d\d\d").any() else None


def parse(text: Text, mark: str | None) -> tuple[Array, str | None, bool] | None:
    """Each row's amount, the decimal mark, and if there is a unit; or None for other text.

    `mark` settles cells such as 1,234, where the column itself does not.
    """
    # A dash beside the currency's sign is an accountant's zero, and in 17,- it means no cents.
    cells = text.cells
    if pc.any(pc.match_substring(cells, "-")).as_py():
        cells = replaced(cells, r"^(\p{Sc}) *-[ ?]*$|^-[ ?]*(\p{Sc})$", r"\1\2 0")
        cells = replaced(cells, r"(\d)[.,]--?", r"\1")
    if not text.mostly(matches(cells, r"\D{0,9}\d[\d.,'’ /eE+-]*\D{0,9}")):
        return None
    frames = replaced(cells, _DIGITS, "#").dictionary_encode()
    meanings = [_meaning(frame) for frame in frames.dictionary.to_pylist()]
    signs, units = (np.array(part)[frames.indices] for part in zip(*meanings, strict=True))
    digits = _digits(cells)
    point, comma = (matches(digits, _number(each)) & (signs != 0) for each in ".,")
    if not (point | comma).all():
        _refuse_if_amounts(text, point | comma, units != "")
        return None

    if point.all() and comma.all():
        # Alone, 1.234 is a fraction. Beside 987 or a currency, it may well be a thousand.
        suspect = matches(digits, r"\d\d\d").any() or bool(set(units) - {"", "%"})
        unclear = matches(digits, r".*[.,].*" if suspect else r".*,.*")
        if mark is None and unclear.any():
            doubt = ", which could have a decimal mark or a thousands separator"
            text.refuse(unclear, "is numeric", f"{doubt}: write the numbers as 1234.5")
    else:
        mark = "," if text.share(comma) > text.share(point) else "."
        if not (readable := comma if mark == "," else point).all():
            text.refuse(~readable, f"has {mark!r} as its decimal mark", _CORRECT)
    plain = pc.replace_substring(digits, "." if mark == "," else ",", "")
    values = signs * np.asarray(pc.replace_substring(plain, ",", ".").cast(pa.float64()))

    unit = str(units[(units != "").argmax()])
    # A bare number may be in the column's currency. Beside percentages, 0.5 may mean 50%.
    if (other := (units != unit) & (values != 0) & ((units != "") | (unit == "%"))).any():
        text.refuse(other, f"is in {unit}", ": write the whole column in one unit")
    return text.rows(values), mark, bool(unit)


def decimal_mark(columns: Iterable[pa.ChunkedArray]) -> str | None:
    """The mark in a file's cells that can be read only one way, if they agree."""
    found: set[str] = set()
    for cells in columns:
        for mark, other in (".,", ",."):
            if mark not in found and len(marked := cells.filter(pc.match_substring(cells, mark))):
                digits = _digits(marked.filter(matches(marked, rf"\PL*|{_DIGITS}|{_QUANTITY}")))
                if (matches(digits, _number(mark)) & ~matches(digits, _number(other))).any():
                    found.add(mark)
    return found.pop() if len(found) == 1 else None


def _digits(cells: pa.Array) -> pa.Array:
    """The number in each cell, without what stands around it or the spaces within it."""
    bare = replaced(cells, r"^[^\d.,]*[a-zA-Zа-я]\.[ -]*|^[^\d.,]+|\D+$")
    return replaced(bare, r"[ '’](\d\d\d)", r"\1")


def _number(mark: str) -> str:
    thousands = "," if mark == "." else r"\."
    whole = rf"(\d+|[1-9]\d{{0,2}}({thousands}\d\d\d?)*{thousands}\d\d\d)"
    return rf"({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"


@functools.lru_cache(maxsize=1000)
def _meaning(frame: str) -> tuple[int, str]:
    """The sign and the unit of a cell such as -$#, where # is the number. Sign 0 is no amount."""
    parts = re.fullmatch(r"'?([-+(#]*)([^-+()#]*)([-+()#]*)", frame.replace(" ", ""))
    if not parts or (parts[2] and not _is_unit(parts[2])):
        return 0, ""
    return _SIGNS.get(parts[1] + parts[3], 0), parts[2]


def _is_unit(word: str) -> bool:
    if word == "%" or (len(word) <= 4 and unicodedata.category(word[-1]) == "Sc"):
        return True
    from babel.numbers import is_currency

    return word.rstrip(".").lower() in _LOCAL_CURRENCIES.split() or (
        len(word) == 3 and word.isupper() and is_currency(word)
    )


def _refuse_if_amounts(text: Text, readable: Array, has_unit: Array) -> None:
    """A few numbers may be among categories, such as 1, 2 and "more". Many are not."""
    quantities = matches(text.cells, _QUANTITY) | has_unit
    numeric = readable | quantities
    many, share = numeric.sum() > 10, text.share(numeric)
    if (many and (share > 0.9 or text.mostly(quantities))) or (
        text.share(readable & quantities) > 0.9
    ):
        text.refuse(~readable, "is numeric", _CORRECT)
