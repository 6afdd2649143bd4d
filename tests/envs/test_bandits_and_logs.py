import numpy as np
import pytest

from bandit_bench.envs.bandits import REWARDS, SyntheticBandit
from bandit_bench.envs.logs import Behaviour, split
from tests.problems import settings, table


@pytest.mark.parametrize(
    ("name", "expected"), [("quadratic", 3.6), ("quadratic_form", 10.6), ("cosine", -0.2272)]
)
def test_a_synthetic_task_has_the_reward_that_its_name_says(name, expected):
    x, theta, matrix = np.array([0.6, 0.8]), np.array([1.0, 0]), np.array([[1.0, 2], [0, 3]])
    assert REWARDS[name](x, theta, matrix) == pytest.approx(expected, abs=1e-4)


def test_synthetic_regret_is_in_expected_reward():
    bandit = SyntheticBandit("cosine", 2000, 30, 20, 0.1, np.random.default_rng(0))
    np.testing.assert_allclose(np.linalg.norm(bandit.contexts, axis=-1), 1, atol=1e-6)
    assert not bandit.regrets(bandit.best).any()
    quiet = SyntheticBandit("cosine", 2000, 30, 20, 0.0, np.random.default_rng(0))
    noise = [bandit.pull(t, 3) - quiet.pull(t, 3) for t in range(2000)]
    assert np.std(noise) == pytest.approx(0.1, rel=0.05)
    np.testing.assert_array_equal(bandit.regrets(np.full(2000, 3)), quiet.regrets(np.full(2000, 3)))


@pytest.mark.parametrize(("epsilon", "best_share"), [(0.1, 0.925), (1.0, 0.25)])
def test_a_log_has_its_behaviours_propensities_and_coverage(epsilon, best_share):
    bandit = table(20_000, arms=4)
    log, kappa = Behaviour(bandit, 20_000, epsilon, np.random.default_rng(0)).log()
    assert log.rewards.mean() == pytest.approx(best_share, abs=0.01)
    assert kappa == pytest.approx(1 / best_share)
    assert np.mean((log.arms == 2) / log.propensities) == pytest.approx(1, abs=0.1)


def test_an_adaptive_log_strays_only_to_the_arm_that_is_offered():
    bandit = table(1000)
    log, kappa = Behaviour(bandit, 1000, 0.1, np.random.default_rng(0)).log(np.full(1000, 2))
    assert set(log.arms[log.rewards == 0]) == {2}
    assert set(log.propensities.round(6)) == {0.1, 0.9, 1.0}
    assert kappa == pytest.approx(1 / 0.9)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [(58_000, (15_000, 10_000)), (19_020, (15_000, 4020)), (8124, (6499, 1625))],
)
def test_a_table_is_split_so_that_test_rows_are_not_in_the_log(rows, expected):
    assert split(settings("", "offline"), rows) == expected
