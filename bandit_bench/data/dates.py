"""Dates and times of day as spreadsheets write them, in seconds from 1970. pandas parses them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit_bench.data.text import Text, matches, replaced
from bandit_bench.interface import Array

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = (
    f"{_MONTHS}|sept|january|february|march|april|june|july|august|(septem|octo|novem|decem)ber"
)
_YEAR = r"(19|20)\d\d"
# What is taken for a date, and so is read or refused.
_DAY = "|".join([
    r"\d\d?[-/.] ?\d\d?[-/.] ?(\d\d|\d{4})",
    r"\d{4} ?[-/.年년] ?(\d\d?|\pL{3})[-/.月월] ?\d\d?[.日일]?",
    rf"{_YEAR}[-/](0[1-9]|1[0-2])|\d\d?[-/]{_YEAR}|{_YEAR}年\d\d?月",
    rf"\d\d?\pL*\.?( de| of)?[ /-]\pL{{3,10}}[.,]?( de)?[ /-]{_YEAR}",
    r"\d\d?\.?[ -]\pL{3,4}\.?[ -]\d\d",
    rf"(\d\d?(st|nd|rd|th)?\.?[ /-]?)?({_MONTH})[.,]?[ /-]?(\d\d|{_YEAR})",
    rf"({_MONTH})\.?[ /-]\d\d?\pL*(,?[ /-]\d{{2,4}})?|\d\d?[ -]({_MONTH})",
])  # fmt: skip
_CLOCK = r"-?\d+:\d\d((:\d\d)?([.,]\d+)?( ?[ap]\.?m\.?)?|:\d\d(\.\d+)?(z|[-+]00:00))"
_MOMENT = (
    rf"(?i)(\pL+\.?,? )?({_DAY})((,? |t|, | at | - )(\d+[:.h]\d\d|\d\d? ?[ap]m).{{0,24}})?"
    rf"|(-?\d+ days?,? \+?)?{_CLOCK}|{_YEAR}[01]\d[0-3]\d[t ]\d\d[\d:.+z-]*"
)
_CLEAR = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_MONTHLY = ("%Y %m", "%m %Y", "%b %Y", "%b-%y")
_ORDERS = {
    "day": ("%d %m %Y", "%d %m %y"),
    "month": ("%m %d %Y", "%m %d %y"),
    "year": ("%y %m %d",),
}
_CLOCKS = ("%H:%M:%S", "%H:%M", "%I:%M:%S%p", "%I:%M%p", "%H:%M:%S.%f", "%I:%M:%S.%f%p", "%I%p")
_ADVICE = ": write dates as 2024-01-31 13:45, or leave the column out with data.drop"


def seconds(moments: pd.Series) -> Array:
    since = pd.to_datetime(moments, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return np.array(since.dt.total_seconds(), np.float64)


def parse(text: Text, first: str | None) -> tuple[Array, str | None] | None:
    """Each row's moment, and what comes first in 01/02/03; or None for other text.

    `first` is that order where it is known already.
    """
    if not text.mostly(matches(text.cells, _MOMENT)):
        return None
    if matches(text.cells, r"\d{4}-\d\d-\d\d.*|\d{8}[T ].*").all():  # the quick way
        values = _by_formats(text.cells, ["ISO8601"])
        if not np.isnan(values).any():
            return text.rows(values), first

    lower = pc.utf8_lower(text.cells)
    clock = r"^-\d+:|\d+:\d\d|\b\d\d? ?[ap]m"
    parts = pc.extract_regex(lower, rf"(?s)^(?P<day>.*?)t?(?P<time>(?:{clock}).*)?$")
    days, clocks = (parts.field(name).dictionary_encode() for name in ("day", "time"))
    times = _times(clocks.dictionary)[clocks.indices]
    readings = {
        order: values[days.indices] + times for order, values in _days(days.dictionary).items()
    }
    if first:
        readings = {first: readings[first]}
    fitting = {order: values for order, values in readings.items() if not np.isnan(values).any()}
    if not fitting:
        bad = min((np.isnan(values) for values in readings.values()), key=text.share)
        text.refuse(bad, "holds dates", _ADVICE)

    # 30/06/24 could always be a day in 2030, which is believed only if it brings the dates closer.
    (first, values), *others = fitting.items()
    for order, other in others:
        if (other != values).any() and (order != "year" or np.ptp(other) < np.ptp(values)):
            doubt = f", which could have {first} or {order} first"
            text.refuse(other != values, "holds dates", doubt + _ADVICE)
    if np.ptp(values) > 80 * 365 * 86_400 and not matches(lower, r".*\d{4}.*").any():
        text.refuse(values == values.max(), "holds dates", f", whose century is unclear{_ADVICE}")
    settled = len(readings) == 1 or not all((other == values).all() for other in readings.values())
    return text.rows(values), first if settled else None


def _days(cells: pa.Array) -> dict[str, Array]:
    """The days under each order. A time of day with no date is on day 0."""
    words = replaced(cells, r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(of|at)\b")
    words = replaced(replaced(words, r"(\d)(st|nd|rd|th)\b", r"\1"), rf"({_MONTHS})[a-z]*", r" \1 ")
    words = pc.utf8_trim_whitespace(replaced(words, r"[-/., 年月日년월일]+", " "))
    # Jan-24 is a spreadsheet's month, and Jan 24 a day without its year.
    words = pc.if_else(matches(cells, r"[a-z]{3}-\d\d"), cells, words)
    clear = _by_formats(words, _CLEAR + _MONTHLY)
    spans = matches(cells, r"-?\d+ days?,? \+?")
    clear[spans] = 86_400 * np.asarray(replaced(cells.filter(spans), " .*").cast(pa.float64()))
    clear[matches(cells, "")] = 0
    return {
        order: np.where(np.isnan(clear), _by_formats(words, formats), clear)
        for order, formats in _ORDERS.items()
    }


def _times(cells: pa.Array) -> Array:
    plain = replaced(replaced(cells, r"([ap])\.m\.?", r"\1m"), r" |utc$|gmt$|z$")
    formats = [*_CLOCKS, *(f"{clock}%z" for clock in _CLOCKS)]
    values = _by_formats(plain, formats) - pd.Timestamp("1900-01-01").timestamp()
    long = np.isnan(values) & matches(plain, r"\d+:[0-5]\d:[0-5]\d")  # a duration, such as 37:30:00
    values[long] = pd.to_timedelta(plain.filter(long).to_pylist(), errors="coerce").total_seconds()
    values[matches(cells, "")] = 0
    return np.asarray(values)


def _by_formats(cells: pa.Array, formats: Iterable[str]) -> Array:
    """Each cell in the first format that fits it, or NaN."""
    values = np.full(len(cells), np.nan)
    for each in formats:
        if (left := np.isnan(values)).any():
            unread = cells.filter(left).to_pandas()
            values[left] = seconds(pd.to_datetime(unread, format=each, utc=True, errors="coerce"))
    return values
