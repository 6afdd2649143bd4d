import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bandit_bench.errors import BenchError
from bandit_bench.models.ridge import Ridge


def stream(ridge, features, arms, rewards, block):
    for start in range(0, len(arms), block):
        ridge.prepare(features[start : start + block])
        for row, (arm, reward) in enumerate(
            zip(arms[start:][:block], rewards[start:], strict=False)
        ):
            yield tuple(part.copy() for part in ridge.predict(row))
            ridge.update(row, arm, reward)


@given(
    seed=st.integers(0, 999),
    arms=st.integers(2, 5),
    dimension=st.integers(1, 7),
    lam=st.floats(0.01, 100),
    shared=st.booleans(),
    own_features=st.booleans(),
    block=st.integers(1, 16),
)
def test_one_at_a_time_in_blocks_and_all_at_once_agree_with_a_solve(
    seed, arms, dimension, lam, shared, own_features, block
):
    rng, n = np.random.default_rng(seed), 90
    features = rng.standard_normal((n, arms if shared or own_features else 1, dimension))
    chosen, rewards = rng.integers(arms, size=n), rng.standard_normal(n)
    every = np.broadcast_to(features, (n, arms, dimension))
    heads = np.zeros(arms, int) if shared else np.arange(arms)
    a, b = np.tile(lam * np.eye(dimension), (arms, 1, 1)), np.zeros((arms, dimension))

    ridge = Ridge(arms, dimension, lam, shared, "")
    for t, (mean, variance) in enumerate(stream(ridge, features, chosen, rewards, block)):
        solved = np.linalg.solve(a[heads], every[t][..., None])[..., 0]
        np.testing.assert_allclose(mean, (solved * b[heads]).sum(axis=1), atol=1e-9)
        np.testing.assert_allclose(variance, (solved * every[t]).sum(axis=1), atol=1e-9)
        phi = every[t, chosen[t]]
        a[heads[chosen[t]]] += np.outer(phi, phi)
        b[heads[chosen[t]]] += rewards[t] * phi

    at_once = Ridge(arms, dimension, lam, shared, "")
    at_once.rebuild((arm, every[chosen == arm, arm], rewards[chosen == arm]) for arm in set(chosen))
    np.testing.assert_allclose(at_once.assess(features), ridge.assess(features), atol=1e-9)
    np.testing.assert_allclose(at_once.residuals, ridge.residuals, atol=1e-8)


def test_many_large_collinear_updates_stay_accurate():
    rng, n = np.random.default_rng(0), 100_000
    a, b = 1000 * rng.standard_normal((2, n))
    features = np.stack([a, b, a - b], axis=1)
    rewards = a / 1000 + rng.standard_normal(n)
    ridge = Ridge(2, 3, 1.0, False, "")
    steps = stream(ridge, features[:, None], np.zeros(n, int), rewards, ridge.block)
    variances = np.array([variance[0] for _, variance in steps])
    assert np.isfinite(variances).all()
    assert (variances > 0).all()
    fresh = np.linalg.lstsq(np.vstack([features, np.eye(3)]), np.append(rewards, [0, 0, 0]))[0]
    np.testing.assert_allclose(ridge.theta[0], fresh, atol=1e-6)


def test_a_covariance_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(BenchError, match=r"1,000,000² .* GiB.*Lower it"):
        Ridge(2, 10**6, 1.0, True, "Lower it.")
