"""Intervals for a mean by empirical likelihood (Owen 1988), which follows a sample's skew."""

import numpy as np

from bandit_bench.interface import Array

_BINS = 4096


def mean_interval(sample: Array, least: float, most: float) -> tuple[float, float]:
    """Values from `least` to `most` count as possible, whether or not the sample has them."""
    least, most = min(least, float(sample.min())), max(most, float(sample.max()))
    values, counts = _summary(sample)
    return -_highest_mean(-values, counts, -least), _highest_mean(values, counts, most)


def _summary(sample: Array) -> tuple[Array, Array]:
    """Values and their counts. In a long sample, two stand for each bin's mean and spread."""
    low, high = sample.min(), sample.max()
    if len(sample) <= 2 * _BINS or low == high:
        return sample, np.ones(len(sample))
    offsets = (sample - low) * (_BINS / (high - low))
    bins = offsets.astype(np.intp)
    offsets -= bins
    counts, sums, squares = (np.bincount(bins, each) for each in (None, offsets, offsets**2))
    used = np.flatnonzero(counts)
    means = sums[used] / counts[used]
    spreads = np.sqrt(np.maximum(squares[used] / counts[used] - means**2, 0))
    values = low + (used + means + [[-1], [1]] * spreads).ravel() * ((high - low) / _BINS)
    return values, np.tile(counts[used] / 2, 2)


def _highest_mean(values: Array, counts: Array, most: float) -> float:
    """By duality, the least over γ ≥ most of γ − exp(mean(log(γ − values)) − allowance)."""
    from scipy.optimize import minimize_scalar

    shares, allowance = counts / counts.sum(), _allowance(values, counts)
    most = max(most, float(values.max()))
    if not (span := most - float(values.min())):
        return most
    gaps = (most - values) / span

    def bound(log_excess: float) -> float:
        excess = np.exp(log_excess)
        return float(-excess * np.expm1(shares @ np.log1p(gaps / excess) - allowance))

    return most + span * float(minimize_scalar(bound, bounds=(-40, 15), method="bounded").fun)


def _allowance(values: Array, counts: Array) -> float:
    """The mean log likelihood that a 95% interval may give up.

    The method follows skew by itself. Where the variance rests on a few values on both sides, it
    is too sure, so Student's t stands in for the normal, with about that many degrees of freedom.
    """
    from scipy.special import stdtrit

    shares = counts / counts.sum()
    deviations = values - shares @ values
    scores = deviations / (np.sqrt(shares @ deviations**2) or 1)
    two_sided = shares @ scores**4 - (shares @ scores**3) ** 2  # 1 for a coin, however biased
    return float(stdtrit(max(3, counts.sum() / max(two_sided, 1)), 0.975) ** 2 / 2 / counts.sum())
