"""The compiled arithmetic of a single round.

It stands in one file because Numba's cache misses an edit to a function called from another.
"""

import numpy as np

from bandit_bench.engine.compiled import allocation_free, compiled
from bandit_bench.interface import Array

TIE, NOT_FINITE = -1, -2
REMOVE, SQUARES, LOGISTIC = 0, 1, 2  # kinds of update; the first takes a learned round out again


@allocation_free
def _score(mean: Array, variance: Array, alpha: float, draws: Array | None, arm: int) -> float:
    weight = alpha if draws is None else alpha * draws[arm]
    return float(mean[arm] + weight * np.sqrt(variance[arm]) if alpha else mean[arm])


@allocation_free
def best(mean: Array, variance: Array, alpha: float, draws: Array | None, lot: float) -> int:
    """The arm with the highest mean + α·√variance·draw.

    A tie needs a `lot` from [0, 1). Most rounds have none, and spend no random number.
    """
    leader, highest, second = 0, -np.inf, -np.inf
    for arm in range(len(mean)):
        score = _score(mean, variance, alpha, draws, arm)
        if not np.isfinite(score):
            return NOT_FINITE
        leader = arm if score > highest else leader
        highest, second = max(highest, score), max(second, min(highest, score))
    # Equal scores can come out of BLAS a few bits apart, in a way that depends on the block.
    floor = highest - 1e-12 * abs(highest)
    if second < floor:
        return leader
    if lot < 0:
        return TIE
    ties = 0
    for arm in range(len(mean)):
        ties += _score(mean, variance, alpha, draws, arm) >= floor
    passed = int(lot * ties)
    for arm in range(len(mean)):
        passed -= _score(mean, variance, alpha, draws, arm) >= floor
        if passed < 0:
            return arm
    return leader


@allocation_free
def surely_best(mean: Array, ceiling: Array, alpha: float, draws: Array | None) -> int:
    """What `best` would give for all variances up to the ceilings, or TIE if that varies."""
    highest, rival, least = np.argmax(mean), -np.inf, 0.0
    for arm in range(len(mean)):
        weight = alpha if draws is None else alpha * draws[arm]
        reach = 1.001 * weight * np.sqrt(ceiling[arm])  # with room for rounding
        if not np.isfinite(mean[arm] + reach):
            return TIE
        if arm == highest:
            least = mean[arm] + min(reach, 0.0)
        else:
            rival = max(rival, mean[arm] + max(reach, 0.0))
    return int(highest) if least - rival > 1e-9 * abs(least) else TIE


@compiled
def blend(moments: Array, share: float, others: Array, row: int) -> Array:
    """Means and variances, (2, K): this share of each mean and width, plus others' (n, 2, K)."""
    both = np.empty_like(moments)
    for arm in range(moments.shape[1]):
        both[0, arm] = share * moments[0, arm] + others[row, 0, arm]
        both[1, arm] = (share * np.sqrt(moments[1, arm]) + others[row, 1, arm]) ** 2
    return both


@compiled
def correlation_root(covariance: Array) -> Array:
    """Cholesky's factor with rows of length 1. It has zero columns where the matrix is singular,
    as it is for K > d."""
    root = np.zeros_like(covariance)
    for j in range(len(root)):
        for i in range(j, len(root)):
            rest = covariance[i, j]
            for k in range(j):
                rest -= root[i, k] * root[j, k]
            if i == j and rest <= 1e-9 * covariance[j, j]:
                break
            root[i, j] = np.sqrt(rest) if i == j else rest / root[j, j]
    for i in range(len(root)):
        root[i] /= np.sqrt(covariance[i, i]) if covariance[i, i] > 0 else 1
    return root


@compiled
def inverse_gaps(scores: Array, gamma: float) -> Array:
    return np.asarray(1 / (len(scores) + gamma * (scores.max() - scores)))


@compiled
def draw_by_gap(scores: Array, gamma: float, highest: int, lot: float) -> int:
    for arm, chance in enumerate(inverse_gaps(scores, gamma)):
        lot -= chance * (arm != highest)
        if lot < 0:
            return arm
    return highest


@allocation_free
def _dot(left: Array, right: Array) -> float:
    """Over the length of `right`."""
    total = 0.0
    for i in range(len(right)):
        total += left[i] * right[i]
    return total


@compiled
def dots(left: Array, right: Array) -> Array:
    """(n, K) from (n, K, D) and (n, 1 or K, D). NumPy would make a BLAS call for each."""
    result = np.empty(left.shape[:2])
    for row in range(len(left)):
        for arm in range(left.shape[1]):
            result[row, arm] = _dot(left[row, arm], right[row, min(arm, right.shape[1] - 1)])
    return result


@allocation_free
def predict(
    row: int, features: Array, prepared: Array,
    heads: Array, terms: Array, owners: Array, pending: int, moments: Array,
    alpha: float, draws: Array | None,
) -> int:  # fmt: skip
    """Fills in a ridge regression's means and variances, and returns the `best` arm by them."""
    mean, variance, u = moments[0], moments[1], terms[0]
    arms, last_head, last_copy = len(mean), len(heads) - 1, features.shape[1] - 1
    for arm in range(arms):
        mean[arm] = _dot(heads[min(arm, last_head), 0], features[row, min(arm, last_copy)])
        variance[arm] = prepared[row, arm]
    for j in range(pending):
        owner, sign = owners[j]
        for arm in range(owner, owner + 1 if last_head else arms):
            variance[arm] -= sign * _dot(u[j], features[row, min(arm, last_copy)]) ** 2
    for arm in range(arms):
        if variance[arm] < 0:
            variance[arm] = 0
    return best(mean, variance, alpha, draws, -1.0)


@compiled
def _linearised(logit: float, variance: float, reward: float) -> tuple[float, float]:
    """Laplace's approximation for one round of logistic regression, as a weighted round of least
    squares: the root of the weight, and the target.

    Newton's method finds the mode. From the possible value nearest to 0, it never overshoots.
    """
    mode, step = min(max(0.0, logit + variance * (reward - 1)), logit + variance * reward), np.inf
    while abs(step) > 1e-5 * (1 + abs(mode)):  # what then remains is about its square
        chance = 1 / (1 + np.exp(-mode))
        slope = chance * (1 - chance)
        step = (logit + variance * (reward - chance) - mode) / (1 + variance * slope)
        mode, chance = mode + step, chance + slope * step
    weight = max(chance * (1 - chance), 1e-6)
    return np.sqrt(weight), mode + (reward - chance) / weight


@allocation_free
def update(
    row: int, arm: int, reward: float, features: Array, solved: Array,
    heads: Array, terms: Array, owners: Array, pending: int, kind: int,
) -> tuple[float, float]:  # fmt: skip
    """Sherman and Morrison's step, kept as a rank-one term. `solved` is Pφ.

    Returns the target that was regressed on the φ which it leaves in `terms`, and its error.
    """
    head, own = min(arm, len(heads) - 1), features[row, min(arm, features.shape[1] - 1)]
    theta, b, u, phi = heads[head, 0], heads[head, 1], terms[0], terms[1, pending]
    gain, sign = u[pending], -1 if kind == REMOVE else 1  # A⁻¹φ
    for i in range(len(phi)):
        gain[i], phi[i] = solved[i], own[i]
    for j in range(pending):
        if owners[j, 0] == head:
            overlap = owners[j, 1] * _dot(u[j], phi)
            for i in range(len(phi)):
                gain[i] -= overlap * u[j, i]
    if kind == LOGISTIC:
        scale, target = _linearised(_dot(theta, phi), max(_dot(gain, phi), 0.0), reward)
        reward = scale * target
        for i in range(len(phi)):
            gain[i], phi[i] = scale * gain[i], scale * phi[i]
    shrink = 1 / max(1 + sign * max(_dot(gain, phi), 0.0), 1e-12)
    error, root = reward - _dot(theta, phi), np.sqrt(shrink)
    for i in range(len(phi)):
        theta[i] += gain[i] * (sign * error * shrink)
        b[i] += sign * reward * phi[i]
        gain[i] *= root
    owners[pending, 0], owners[pending, 1] = head, sign
    theta[-1] += sign
    b[-1] = max(b[-1] + sign * error * error * shrink, 0.0)
    return reward, error
