"""From each arm's mean and variance to an arm."""

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.models.compiled import compiled
from bandit_bench.problem import Array

_TIE, _NOT_FINITE = -1, -2


def not_finite() -> BenchError:
    return BenchError(
        "an arm's score is not a finite number: lower algo.eta or algo.alpha, or raise algo.lam"
    )


def ucb(mean: Array, variance: Array, alpha: float, rng: np.random.Generator) -> int:
    """The arm with the highest mean + α·√variance. Ties are broken at random."""
    arm = _only_best(mean, variance, alpha, -1.0)
    if arm == _TIE:
        arm = _only_best(mean, variance, alpha, rng.random())
    if arm == _NOT_FINITE:
        raise not_finite()
    return arm


def greedy(scores: Array, rng: np.random.Generator) -> int:
    return ucb(scores, scores, 0.0, rng)


def thompson(mean: Array, variance: Array, alpha: float, rng: np.random.Generator) -> int:
    """The best of one independent draw for each arm from N(mean, α²·variance)."""
    return greedy(_perturb(mean, variance, alpha, rng.standard_normal(len(mean))), rng)


def settled(mean: Array, ceiling: Array, weights: Array) -> int | None:
    """The arm with the highest mean + weight·√variance, if it is so for all variances up to the
    ceilings."""
    arm = _sure_best(mean, ceiling, weights)
    return None if arm == _TIE else arm


def weighted(mean: Array, variance: Array, weights: Array, rng: np.random.Generator) -> int:
    """The arm with the highest mean + weight·√variance."""
    return greedy(_perturb(mean, variance, 1.0, weights.copy()), rng)


def joint_thompson(mean: Array, covariance: Array, alpha: float, rng: np.random.Generator) -> int:
    """The best arm under one draw of a θ that the arms share."""
    draws = rng.standard_normal(len(mean))
    if not np.isfinite(covariance).all():
        raise not_finite()
    return greedy(mean + alpha * (_root(covariance) @ draws), rng)


def inverse_gap(scores: Array, gamma: float, rng: np.random.Generator) -> int:
    """SquareCB: an arm has chance 1/(K + γ·gap), and the best arm has the rest."""
    return _draw_by_gap(scores, greedy(scores, rng), gamma, rng.random())


def best_arms(scores: Array, rng: np.random.Generator) -> Array:
    """`greedy` for each row of (n, K)."""
    if not np.isfinite(scores).all():
        raise not_finite()
    arms = scores.argmax(axis=1)
    best = scores == np.take_along_axis(scores, arms[:, None], axis=1)
    tied = best.sum(axis=1) > 1
    arms[tied] = (best[tied] * (1 + rng.random(best[tied].shape))).argmax(axis=1)
    return np.asarray(arms)


@compiled
def _only_best(mean: Array, variance: Array, alpha: float, draw: float) -> int:
    """A tie needs a `draw` from [0, 1). Most rounds have none, and spend no random number."""
    scores = np.empty(len(mean))
    for arm in range(len(mean)):
        scores[arm] = mean[arm] + alpha * np.sqrt(variance[arm]) if alpha else mean[arm]
        if not np.isfinite(scores[arm]):
            return _NOT_FINITE
    best = np.argmax(scores)
    # Equal scores can come out of BLAS a few bits apart, in a way that depends on the block.
    floor, ties = scores[best] - 1e-12 * abs(scores[best]), 0
    for arm in range(len(mean)):
        ties += scores[arm] >= floor
    if ties == 1:
        return int(best)
    return _TIE if draw < 0 else int(np.flatnonzero(scores >= floor)[int(draw * ties)])


@compiled
def _sure_best(mean: Array, ceiling: Array, weights: Array) -> int:
    best, rival, least = np.argmax(mean), -np.inf, 0.0
    for arm in range(len(mean)):
        reach = 1.001 * weights[arm] * np.sqrt(ceiling[arm])  # with room for rounding
        if not np.isfinite(mean[arm] + reach):
            return _TIE
        if arm == best:
            least = mean[arm] + min(reach, 0.0)
        else:
            rival = max(rival, mean[arm] + max(reach, 0.0))
    return int(best) if least - rival > 1e-9 * abs(least) else _TIE


@compiled
def _perturb(mean: Array, variance: Array, alpha: float, draws: Array) -> Array:
    for arm in range(len(mean)):
        draws[arm] = mean[arm] + alpha * np.sqrt(variance[arm]) * draws[arm]
    return draws


@compiled
def _root(covariance: Array) -> Array:
    """Cholesky's factor, with zero columns where the matrix is singular, as it is for K > d."""
    root = np.zeros_like(covariance)
    for j in range(len(root)):
        for i in range(j, len(root)):
            rest = covariance[i, j]
            for k in range(j):
                rest -= root[i, k] * root[j, k]
            if i == j and rest <= 1e-9 * covariance[j, j]:
                break
            root[i, j] = np.sqrt(rest) if i == j else rest / root[j, j]
    return root


@compiled
def _draw_by_gap(scores: Array, best: int, gamma: float, draw: float) -> int:
    for arm in range(len(scores)):
        if arm != best:
            draw -= 1 / (len(scores) + gamma * (scores[best] - scores[arm]))
            if draw < 0:
                return arm
    return best
