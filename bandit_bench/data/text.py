"""A column of text as its distinct cells, so that each is parsed once, whatever the rows' order."""

from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array

# Among numbers or dates, these mean that there is none. Among names, only an empty cell does.
GAPS = (
    "", "?", "-", "--", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "missing",
    "unknown", "\\n", "<na>", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?",
    "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞",
)  # fmt: skip
_GAPS = pa.array(GAPS)
# Letters, as ranges. RE2 takes milliseconds to compile \pL, and would do so for every column.
_LETTERS = r"a-zA-Z\x{c0}-\x{dff}\x{1e00}-\x{1fff}\x{3040}-\x{d7af}"


def matches(cells: pa.Array, pattern: str) -> Array:
    """Which cells match as a whole. Patterns are RE2's."""
    pattern = pattern.replace(r"\PL", r"[^\pL]").replace(r"[^\pL", f"[^{_LETTERS}")
    pattern = pattern.replace(r"\pL", f"[{_LETTERS}]")
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False))


def replaced(cells: pa.Array, pattern: str, replacement: str = "") -> pa.Array:
    return pc.replace_substring_regex(cells, pattern, replacement)


class Text:
    def __init__(self, column: pd.Series) -> None:
        self._column = column
        codes, distinct = pd.factorize(column.array)
        cells = pa.array(distinct, pa.string())
        if pc.any(pc.invert(pc.string_is_ascii(cells))).as_py():
            cells = replaced(cells, r"\p{No}", "?")  # or 10² would become 102
            cells = replaced(replaced(pc.utf8_normalize(cells, "NFKC"), r"\p{Cf}"), "[−‐–—]", "-")
        cells = pc.utf8_trim_whitespace(cells)
        given = ~np.asarray(pc.is_in(pc.utf8_lower(cells), _GAPS))
        self.cells = cells.filter(given)  # distinct, in plain characters, and without gaps
        self._codes = np.append(np.where(given, given.cumsum() - 1, -1), -1)[codes]
        self._counts = np.bincount(self._codes + 1, minlength=1)[1:]

    def share(self, chosen: Array) -> float:
        """Of the rows that are not gaps."""
        return int(self._counts[chosen].sum()) / max(1, int(self._counts.sum()))

    def mostly(self, chosen: Array) -> bool:
        """Whether these are most of the rows, or many cells beside a few common words."""
        return self.share(chosen) > 0.5 or bool(chosen.sum() > 10 and chosen.mean() > 0.5)

    def rows(self, values: Array) -> Array:
        """From a value for each distinct cell to one for each row, with NaN for a gap."""
        return np.asarray(np.append(values, np.nan)[self._codes])

    def refuse(self, bad: Array, nature: str, advice: str) -> NoReturn:
        row = self._column.iloc[[int(np.append(bad, False)[self._codes].argmax())]]
        raise BenchError(
            f"the column {row.name!r} {nature}, but data row {row.index[0] + 1} has "
            f"{row.iloc[0]!r}{advice}"
        )
