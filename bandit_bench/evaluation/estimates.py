"""The value of a policy on a user's log, where no truth is known. docs/logs.md has the method."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_bench.interface import Array
from bandit_bench.intervals import mean_interval

LEAST_SAMPLE = 30  # effective records
WITH_INTERVALS = ("value", "lift", "snips", "ips")
_UNCOVERED = 0.05  # the share of a policy's choices that may lie outside the log
_AMPLE = 1000  # effective records; with fewer, the output says if the weights are to blame
_HEAVY = np.array([0, 0, 1, 1])  # which of four extreme records have the heavy weight


@dataclass(frozen=True)
class Evidence:
    """What a log holds about one policy. Each array has a number for each row."""

    rewards: Array
    propensities: Array
    chances: Array  # that the policy takes the logged arm
    logged: Array  # a reward model's prediction for the logged arm
    direct: Array  # and for the policy's own choice
    bounds: tuple[float, float]  # of the rewards in the whole log
    units: Array | None = None  # rows with the same number are not independent
    estimated: bool = False  # the propensities are
    outside: float = 0.0  # the share of the policy's choices that the log is seen never to make


def estimate_value(evidence: Evidence) -> dict[str, Any]:
    """Four estimates and the lift. Where the log cannot support them, only the direct one."""
    rewards, (low, high) = evidence.rewards, evidence.bounds
    weights, typical = evidence.chances / evidence.propensities, float(evidence.direct.mean())
    pooled = _by_unit(weights, evidence.units)
    mean, error = float(weights.mean()), float(pooled.std() / np.sqrt(len(pooled)))
    totals = weights if evidence.units is None else np.bincount(evidence.units, weights)
    sample = float(totals.sum() ** 2 / (totals @ totals)) if mean else 0.0
    # A rare, heavy record may be missing from the rows. Weights average 1, which limits how heavy.
    room = len(pooled) * max(0, 1 - mean + 2 * error) / 2
    heavy = max(weights.max(), min(room, 1 / np.quantile(evidence.propensities[:100_000], 0.01)))

    ends = [f"{name}{end}" for name in WITH_INTERVALS for end in ("", "_low", "_high")]
    result: dict[str, Any] = dict.fromkeys(ends) | {
        "direct": typical,
        "log_mean_reward": float(rewards.mean()),
        "effective_sample_size": sample,
        "unsupported": _unsupported(evidence, sample, mean, np.hypot(error, heavy / len(pooled))),
        "caveat": "",
    }
    if result["unsupported"]:
        return result

    def terms(base: Any, residuals: Array, centre: float) -> tuple[Array, Array]:
        """Each row's part in mean(base) + Σw·residual / Σw, and the extremes that it could have."""
        shift = weights @ residuals / weights.sum()
        unseen = centre + shift + _HEAVY * heavy / mean * (extremes - centre - shift)
        return base + shift + weights / mean * (residuals - shift), unseen

    extremes = np.array([low, high, low, high])
    robust, unseen = terms(evidence.direct, rewards - evidence.logged, typical)
    slack = evidence.outside * (high - low)
    for name, (seen, possible), (least, most) in (
        ("value", (robust, unseen), (low, high)),
        ("lift", (robust - rewards, unseen - extremes), np.subtract((low, high), rewards.mean())),
        ("snips", terms(0.0, rewards, 0.0), (low, high)),
        ("ips", (weights * rewards, _HEAVY * heavy * extremes), (-np.inf, np.inf)),
    ):
        ends_of = mean_interval(_by_unit(seen, evidence.units), possible.min(), possible.max())
        values = np.clip([seen.mean(), ends_of[0] - slack, ends_of[1] + slack], least, most)
        result |= dict(zip((name, f"{name}_low", f"{name}_high"), values.tolist(), strict=True))
    uneven = heavy / weights.sum() > 3 / sample or sample < len(pooled) / 10
    if uneven and sample < _AMPLE:
        result["caveat"] = (
            f"the interval is wide because the log seldom took some of this policy's arms: "
            f"{len(rewards):,} rows are worth {sample:,.0f} records, and a single one can carry "
            f"{min(1, heavy / weights.sum()):.1%} of the estimate"
        )
    return result


def _by_unit(values: Array, units: Array | None) -> Array:
    """A value for each unit, with the same mean as the rows have, and with that mean's variance."""
    if units is None:
        return values
    mean, sizes = values.mean(), np.bincount(units)
    deviations = np.bincount(units, values - mean)[sizes > 0]
    return np.asarray(mean + deviations * len(deviations) / len(values))


def _unsupported(evidence: Evidence, sample: float, mean: float, error: float) -> str:
    """`mean` is that of the weights, which is 1 in truth if the log covers the policy."""
    if evidence.outside > (_UNCOVERED if evidence.estimated else _UNCOVERED / 5):
        never = "almost never" if evidence.estimated else "never"
        return f"the policy takes arms that the log {never} does, on {evidence.outside:.0%} of rows"
    if sample < LEAST_SAMPLE:
        return (
            f"the rows on which the log took the policy's arm are worth {sample:.0f} records, and "
            f"an estimate needs {LEAST_SAMPLE}"
        )
    if evidence.bounds[0] == evidence.bounds[1]:
        return "all the log's rows have the same outcome, so it cannot show what another would be"
    if mean + 3 * error < 1 - _UNCOVERED / 5 - _UNCOVERED * evidence.estimated:
        return f"the policy takes arms that the log never does, on about {1 - mean:.0%} of rows"
    if not evidence.estimated and mean - 4 * error > 1 + _UNCOVERED:
        return f"the propensities are too low to be true: the weights average {mean:.2f}, not 1"
    return ""
