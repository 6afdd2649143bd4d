import numpy as np
import pytest

from bandit_bench.worlds.synthetic import Cosine
from tests.problems import settings


@pytest.mark.parametrize(
    ("name", "expected"), [("quadratic", 3.6), ("quadratic_form", 10.6), ("cosine", -0.2272)]
)
def test_a_synthetic_task_has_the_reward_that_its_name_says(name, expected):
    x, theta, matrix = np.array([0.6, 0.8]), np.array([1.0, 0]), np.array([[1.0, 2], [0, 3]])
    assert settings(f"data={name}").world.expected(x, theta, matrix) == pytest.approx(
        expected, abs=1e-4
    )


def test_synthetic_regret_is_in_expected_reward():
    bandit = Cosine().draw(2000, np.random.default_rng(0))
    np.testing.assert_allclose(np.linalg.norm(bandit.contexts, axis=-1), 1, atol=1e-6)
    assert not bandit.regrets(bandit.best).any()
    quiet = Cosine(noise=0).draw(2000, np.random.default_rng(0))
    noise = [bandit.pull(t, 3) - quiet.pull(t, 3) for t in range(2000)]
    assert np.std(noise) == pytest.approx(0.1, rel=0.05)
    np.testing.assert_array_equal(bandit.regrets(np.full(2000, 3)), quiet.regrets(np.full(2000, 3)))
