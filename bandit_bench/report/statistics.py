"""Means with Student's t intervals. Two algorithms are compared on the same seeds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from bandit_bench.interface import Array

FEW_SEEDS = 5  # with fewer, a 95% band reaches past what any run could do


class Interval(NamedTuple):
    mean: float
    half: float  # of the 95% interval's width; NaN for one seed

    @property
    def low(self) -> float:
        return self.mean - self.half

    @property
    def high(self) -> float:
        return self.mean + self.half

    def __str__(self) -> str:
        if np.isnan(self.half):
            return number(self.mean)
        return f"{number(self.mean)} ± {number(self.half, like=self.mean)}"


def number(value: float, like: float | None = None) -> str:
    """Three significant digits, or as many decimals as `like` has."""
    if np.isnan(value):
        return ""
    size = abs(like or value)
    decimals = 0 if size == 0 else int(np.clip(2 - np.floor(np.log10(size)), 0, 5))
    return f"{value:,.{decimals}f}"


def half_widths(samples: Array) -> Array:
    """For the mean along the first axis."""
    n = len(samples)
    if n < 2:
        return np.full(samples.shape[1:], np.nan)
    return np.asarray(stdtrit(n - 1, 0.975) * samples.std(axis=0, ddof=1) / np.sqrt(n))


def interval(values: ArrayLike) -> Interval:
    samples = np.asarray(values, np.float64)
    if not len(samples):
        return Interval(np.nan, np.nan)
    return Interval(float(samples.mean()), float(half_widths(samples)))
