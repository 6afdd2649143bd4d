import itertools

import numpy as np
import pytest
from scipy import stats

from bandit_bench.engine import rounds
from bandit_bench.errors import BenchError
from bandit_bench.parts import UCB, EpsilonGreedy, Estimate, InverseGap, Rule, Thompson


class Widest(UCB):
    def scores(self, estimate):
        return estimate.width


class NeverBest(UCB):
    def choose(self, estimate, rng):
        return rng.choice(np.argsort(estimate.mean)[:2])


class Proportional(Rule):
    def probabilities(self, estimate, rng):
        return estimate.mean / estimate.mean.sum()


FIRST_WINS = stats.norm.cdf(-1 / 2)


@pytest.mark.parametrize(
    ("rule", "mean", "expected", "exact"),
    [
        (Rule(), [1, 0, 1], [0.5, 0, 0.5], True),
        (UCB(alpha=0.6), [0, 1, 0.5], [1, 0, 0], True),
        (UCB(alpha=0.4), [0, 1, 0.5], [0, 1, 0], True),
        (EpsilonGreedy(epsilon=0.3), [0, 1, 0.5], [0.1, 0.8, 0.1], True),
        (InverseGap(gamma=10 / 3**0.5), [0, 1, 0.5], [1 / 13, 1 - 1 / 13 - 1 / 8, 1 / 8], True),
        (InverseGap(gamma=10 / 3**0.5), [0, 1, 1], [1 / 13, 6 / 13, 6 / 13], True),
        (Thompson(alpha=1), [0, 1, 0.5], [FIRST_WINS, 1 - FIRST_WINS, 0], False),
        (Widest(), [0, 9, 9], [1, 0, 0], True),
        (NeverBest(), [0, 1, 0.5], [0.5, 0, 0.5], False),
        (Proportional(), [1, 3, 0], [0.25, 0.75, 0], True),
    ],
)
def test_a_rule_chooses_with_the_chances_that_it_states(rule, mean, expected, exact):
    estimate, rng = Estimate(np.array(mean, float), np.array([4.0, 0, 0])), np.random.default_rng(0)
    chances = rule.probabilities(estimate, rng)
    np.testing.assert_allclose(chances, expected, atol=1e-12 if exact else 0.04)
    arms = [rule.choose(estimate, rng) for _ in range(5000)]
    np.testing.assert_allclose(np.bincount(arms, minlength=3) / 5000, expected, atol=0.025)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("rule", [Rule(), UCB(), Thompson(), EpsilonGreedy(), InverseGap()])
@pytest.mark.parametrize("method", ["choose", "probabilities"])
def test_a_score_that_is_not_finite_never_picks_an_arm(rule, method, bad):
    with pytest.raises(BenchError, match="not a finite number"):
        getattr(rule, method)(Estimate(np.array([1, bad, 2]), np.ones(3)), np.random.default_rng(0))


def test_a_round_is_decided_by_ceilings_only_if_no_variance_under_them_changes_the_arm():
    rng, decided = np.random.default_rng(0), 0
    for _ in range(500):
        mean, draws, ceiling = rng.normal(size=4), rng.normal(size=4), rng.random(4)
        if (arm := rounds.surely_best(mean, ceiling, 0.5, draws)) >= 0:
            decided += 1
            for share in itertools.product([0, 1], repeat=4):
                assert Estimate(mean, ceiling * share).best(rng, 0.5, draws) == arm
    assert 100 < decided < 450


@pytest.mark.parametrize("mean", [[1.0, 1.0, 0.0], [1.0, 0.0, np.nan], [np.inf, 0.0, 0.0]])
def test_ties_and_bad_scores_are_never_decided_by_ceilings(mean):
    assert rounds.surely_best(np.array(mean), np.zeros(3), 1.0, None) == rounds.TIE
