import itertools

import numpy as np
import pytest

from bandit_bench.errors import BenchError
from bandit_bench.models import rules
from bandit_bench.models.history import reward_scale


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize(
    "choose",
    [
        lambda scores, rng: rules.greedy(scores, rng),
        lambda scores, rng: rules.ucb(np.zeros(3), scores, 1.0, rng),
        lambda scores, rng: rules.thompson(scores, np.ones(3), 1.0, rng),
        lambda scores, rng: rules.joint_thompson(np.zeros(3), np.diag(scores), 1.0, rng),
        lambda scores, rng: rules.inverse_gap(scores, 1.0, rng),
        lambda scores, rng: rules.best_arms(scores[None], rng),
    ],
)
def test_a_score_that_is_not_finite_never_picks_an_arm(choose, bad):
    with pytest.raises(BenchError, match="not a finite number"):
        choose(np.array([1, bad, 2]), np.random.default_rng(0))


def test_squarecb_draws_arms_by_their_inverse_gaps():
    rng, scores = np.random.default_rng(0), np.array([0.0, 1.0, 0.5])
    arms = [rules.inverse_gap(scores, 10.0, rng) for _ in range(20_000)]
    expected = [1 / 13, 1 - 1 / 13 - 1 / 8, 1 / 8]
    np.testing.assert_allclose(np.bincount(arms) / len(arms), expected, atol=0.01)


def test_ties_in_a_batch_are_broken_evenly_among_the_best():
    arms = rules.best_arms(np.tile([1.0, 0, 1], (4000, 1)), np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(arms) / 4000, [0.5, 0, 0.5], atol=0.03)


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [([0, 0, 0, 1], (0.5, 1)), ([10, 30, 30], (20, 20)), ([1, 1], (0.5, 1))],
)
def test_two_valued_rewards_become_plus_and_minus_a_half(rewards, expected):
    assert reward_scale(np.array(rewards, float)) == expected


def test_a_round_is_settled_only_if_no_variance_under_the_ceilings_changes_the_arm():
    rng, settled = np.random.default_rng(0), 0
    for _ in range(500):
        mean, weights, ceiling = rng.normal(size=4), rng.normal(0, 0.5, 4), rng.random(4)
        if (arm := rules.settled(mean, ceiling, weights)) is not None:
            settled += 1
            for share in itertools.product([0, 1], repeat=4):
                assert rules.weighted(mean, ceiling * share, weights, rng) == arm
    assert 100 < settled < 450


@pytest.mark.parametrize("mean", [[1.0, 1.0, 0.0], [1.0, 0.0, np.nan], [np.inf, 0.0, 0.0]])
def test_ties_and_bad_scores_are_never_settled(mean):
    assert rules.settled(np.array(mean), np.zeros(3), np.ones(3)) is None
