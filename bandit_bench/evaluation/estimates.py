"""The value of a policy on a user's log, where no truth is known."""

from statistics import NormalDist
from typing import Any

import numpy as np

from bandit_bench.interface import Array, Records

LEAST_SAMPLE = 30  # effective records
_UNCOVERED = 0.05  # the share of a policy's choices that may lie outside the log
_Z = NormalDist().inv_cdf(0.975)


def estimate_value(
    held_out: Records, policy: Array, predicted: Array, behaviour: Array | None = None
) -> dict[str, Any]:
    """Self-normalised IPS and the doubly robust estimate, each with a 95% interval.

    All three arrays are (n, K): the policy's chances, a reward model's predictions and, where the
    propensities are estimated, the behaviour's chances.
    """
    assert held_out.propensities is not None
    rewards, rows = held_out.rewards, np.arange(len(held_out))
    weights = policy[rows, held_out.arms] / held_out.propensities
    low, high = float(rewards.min()), float(rewards.max())
    sample = float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
    # A rare, heavy record may be missing from the sample, and a plain interval would not know.
    # So each end is computed as if one more such record had come, with the reward to match.
    heavy = max(weights.max(), float(np.quantile(1 / held_out.propensities, 0.99)))
    result = {
        "value": None,
        "log_mean_reward": float(rewards.mean()),
        "effective_sample_size": sample,
        "unsupported": _unsupported(np.append(weights, heavy), sample, policy, behaviour),
    }
    if result["unsupported"]:
        return result

    predicted = np.clip(predicted, low, high)
    direct, logged = (policy * predicted).sum(axis=1), predicted[rows, held_out.arms]
    zeros = np.zeros(len(rewards))
    for name, base, residuals in (("snips", zeros, rewards), ("value", direct, rewards - logged)):
        typical = float(base.mean())
        ends = [
            _estimate(
                np.append(base, typical),
                np.append(weights, heavy),
                np.append(residuals, reward - typical),
                side * _Z,
            )
            for side, reward in ((-1, low), (1, high))
        ]
        values = np.clip([_estimate(base, weights, residuals, 0), *ends], low, high).tolist()
        result |= dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
    return result


def _estimate(base: Array, weights: Array, residuals: Array, z: float) -> float:
    """mean(base) + Σw·residual / Σw, moved by z standard errors (by the delta method)."""
    correction = weights @ residuals / weights.sum()
    influence = base + weights * (residuals - correction) / weights.mean()
    return float(base.mean() + correction + z * influence.std(ddof=1) / np.sqrt(len(base)))


def _unsupported(weights: Array, sample: float, policy: Array, behaviour: Array | None) -> str:
    if sample < LEAST_SAMPLE:
        return (
            f"the held-out rows on which the log took the policy's arm are worth {sample:.0f} "
            f"records, and an estimate needs {LEAST_SAMPLE}"
        )
    mean, error = weights.mean(), weights.std() / np.sqrt(len(weights))
    if mean + 3 * error < 1 - _UNCOVERED / 5 - _UNCOVERED * (behaviour is not None):
        return f"the policy takes arms that the log never does, on about {1 - mean:.0%} of rows"
    if behaviour is None:
        if weights[:-1].mean() - 4 * error > 1 + _UNCOVERED:
            return f"the propensities are too low to be true: the weights average {mean:.2f}, not 1"
        return ""
    rare = float((policy * (behaviour < 0.05 / behaviour.shape[1])).sum(axis=1).mean())
    if rare > _UNCOVERED:
        return f"the policy takes arms that the log almost never does, on {rare:.0%} of rows"
    return ""
