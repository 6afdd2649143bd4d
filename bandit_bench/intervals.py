"""Intervals for a mean by empirical likelihood (Owen 1988), which follows a sample's skew."""

import numpy as np

from bandit_bench.interface import Array

_HALF_CHI_SQUARED = 3.841458820694124 / 2  # the log likelihood that a 95% interval may give up


def mean_interval(sample: Array, least: float, most: float) -> tuple[float, float]:
    """Values from `least` to `most` count as possible, whether or not the sample has them."""
    values, counts = np.unique(sample, return_counts=True)
    return -_highest_mean(-values, counts, -least), _highest_mean(values, counts, most)


def _highest_mean(values: Array, counts: Array, most: float) -> float:
    """By duality, the least over γ ≥ most of γ − exp(mean(log(γ − values)) − allowance)."""
    from scipy.optimize import minimize_scalar

    shares, allowance = counts / counts.sum(), _HALF_CHI_SQUARED / counts.sum()
    if not (span := most - float(values.min())):
        return most
    gaps = (most - values) / span

    def bound(log_excess: float) -> float:
        excess = np.exp(log_excess)
        return float(-excess * np.expm1(shares @ np.log1p(gaps / excess) - allowance))

    return most + span * float(minimize_scalar(bound, bounds=(-40, 15), method="bounded").fun)
