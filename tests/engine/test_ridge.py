import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bandit_bench.engine.ridge import Regression
from bandit_bench.errors import BenchError
from bandit_bench.interface import Problem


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

    ridge = Regression(Problem(arms, dimension, n), dimension, lam, shared, "")
    for t, (mean, variance) in enumerate(stream(ridge, features, chosen, rewards, block)):
        solved = np.linalg.solve(a[heads], every[t][..., None])[..., 0]
        np.testing.assert_allclose(mean, (solved * b[heads]).sum(axis=1), atol=1e-9)
        np.testing.assert_allclose(variance, (solved * every[t]).sum(axis=1), atol=1e-9)
        phi = every[t, chosen[t]]
        a[heads[chosen[t]]] += np.outer(phi, phi)
        b[heads[chosen[t]]] += rewards[t] * phi

    at_once = Regression(Problem(arms, dimension, n), dimension, lam, shared, "")
    at_once.rebuild((arm, every[chosen == arm, arm], rewards[chosen == arm]) for arm in set(chosen))
    np.testing.assert_allclose(at_once.assess(features), ridge.assess(features), atol=1e-9)
    np.testing.assert_allclose(at_once.residuals, ridge.residuals, atol=1e-8)


@pytest.mark.parametrize("own_features", [False, True])
@pytest.mark.parametrize(
    ("block", "density", "offset"),
    [(1, 1.0, 0), (50, 1.0, 0), (50, 0.02, 0), (3, 0.001, 0), (50, 0.02, 1), (3, 0.001, 1)],
)
def test_wide_heads_agree_with_a_solve_whether_they_have_few_rounds_or_many(
    block, density, offset, own_features
):
    rng, n, arms, dimension = np.random.default_rng(0), 500, 4, 260
    shape = n, arms if own_features else 1, dimension
    features = rng.standard_normal(shape) * (rng.random(shape) < density)
    features += offset * rng.standard_normal(dimension)  # as when sparse columns are standardised
    every = np.broadcast_to(features, (n, arms, dimension))
    chosen = rng.choice(arms, n, p=[0.65, 0.3, 0.05, 0])  # a head grows up at 130 rounds
    rewards = rng.standard_normal(n)

    def solved(t, rows):
        means, variances = [], []
        for arm in range(arms):
            past = every[:t, arm][chosen[:t] == arm]
            gains = np.linalg.solve(past.T @ past + 0.5 * np.eye(dimension), every[rows, arm].T).T
            means.append(gains @ (rewards[:t][chosen[:t] == arm] @ past))
            variances.append(np.vecdot(gains, every[rows, arm]))
        return np.transpose(means), np.transpose(variances)

    def chunks(rows):
        for arm in np.unique(chosen[rows]):
            mine = rows[chosen[rows] == arm]
            yield arm, every[mine, arm], rewards[mine]

    online, mixed = (
        Regression(Problem(arms, dimension, n), dimension, 0.5, False, "") for _ in "ab"
    )
    for t, found in enumerate(stream(online, features, chosen, rewards, block)):
        if t % 61 == 0:
            np.testing.assert_allclose(found, solved(t, t), atol=1e-8)
    mixed.add(chunks(np.arange(300)))
    mixed.rebuild(chunks(np.arange(100)))
    list(stream(mixed, features[100:300], chosen[100:300], rewards[100:300], block))
    mixed.add(chunks(np.arange(300, 400)))
    list(stream(mixed, features[400:], chosen[400:], rewards[400:], block))
    for ridge in (online, mixed):
        np.testing.assert_allclose(ridge.assess(features[:9]), solved(n, slice(9)), atol=1e-8)
    np.testing.assert_allclose(online.residuals, mixed.residuals, atol=1e-7)


def test_many_wide_heads_take_memory_by_the_round_and_not_by_the_arm():
    rng, n, arms, dimension = np.random.default_rng(0), 300, 300, 5000  # 112 GiB as matrices
    ridge = Regression(Problem(arms, dimension, n), dimension, 1.0, False, "")
    features = rng.standard_normal((n, 1, dimension))
    ridge.add((arm, features[arm], np.ones(1)) for arm in range(arms))
    squares = np.vecdot(features[0], features[0])[0]
    np.testing.assert_allclose(
        np.array(ridge.assess(features[:1]))[:, 0, 0], squares / (1 + squares)
    )


def test_many_large_collinear_updates_stay_accurate():
    rng, n = np.random.default_rng(0), 100_000
    a, b = 1000 * rng.standard_normal((2, n))
    features = np.stack([a, b, a - b], axis=1)
    rewards = a / 1000 + rng.standard_normal(n)
    ridge = Regression(Problem(2, 3, n), 3, 1.0, False, "")
    steps = stream(ridge, features[:, None], np.zeros(n, int), rewards, ridge.block)
    variances = np.array([variance[0] for _, variance in steps])
    assert np.isfinite(variances).all()
    assert (variances > 0).all()
    fresh = np.linalg.lstsq(np.vstack([features, np.eye(3)]), np.append(rewards, [0, 0, 0]))[0]
    np.testing.assert_allclose(ridge.theta[0], fresh, atol=1e-6)


def test_a_covariance_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(BenchError, match=r"1,000,000² .* GiB.*Lower it"):
        Regression(Problem(2, 10**6, 10), 10**6, 1.0, True, "Lower it.")
