import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from scipy.stats import binom

import bandit_bench
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.estimates import Evidence, estimate_value
from bandit_bench.evaluation.nuisance import NETWORK
from bandit_bench.interface import Records
from bandit_bench.intervals import mean_interval
from bandit_bench.parts import Network
from tests.problems import table


def estimated(log, policy, predicted, bounds=(0, 1), **more):
    """The policy's chances and the model's predictions are (n, K)."""
    own, direct = (np.arange(len(log)), log.arms), (policy * predicted).sum(axis=1)
    evidence = Evidence(
        log.rewards, log.propensities, policy[own], predicted[own], direct, bounds, **more
    )
    return estimate_value(evidence)


def test_the_estimates_match_a_sum_by_hand():
    arms, rewards = np.tile([0, 0, 1, 1], 50), np.tile([1.0, 0, 1, 1], 50)
    log = Records(np.zeros((200, 1)), arms, rewards, np.tile([0.25, 1, 0.5, 0.5], 50))
    result = estimated(log, np.tile([1.0, 0], (200, 1)), np.tile([[0.5, 0], [0, 0]], (100, 1)))
    names = "direct", "ips", "snips", "value", "lift", "log_mean_reward"
    robust = 0.25 + 4 * 0.5 / 5
    assert [result[name] for name in names] == pytest.approx(
        [0.25, 1, 4 / 5, robust, robust - 0.75, 0.75]
    )
    assert result["effective_sample_size"] == pytest.approx(50 * 25 / 17)


@pytest.mark.parametrize(("count", "ones"), [(100, 0), (100, 7), (50_000, 300)])
def test_empirical_likelihood_of_coins_is_the_binomial_likelihood(count, ones):
    ends = np.array(mean_interval(1.0 * (np.arange(count) < ones), 0, 1))
    lost = binom.logpmf(ones, count, ones / count) - binom.logpmf(ones, count, ends)
    assert lost == pytest.approx([1.9207 * (ones > 0), 1.9207], rel=0.03)


def test_a_long_sample_gets_the_normal_interval():
    sample = np.random.default_rng(0).normal(size=100_000)
    half = 1.96 * sample.std() / len(sample) ** 0.5
    assert mean_interval(sample, -9, 9) == pytest.approx(
        sample.mean() + np.array([-half, half]), abs=half / 100
    )


@pytest.mark.parametrize(
    ("epsilon", "error_rate", "most"), [(1.0, 0.3, 0.985), (0.1, 0.2, 1), (0.1, 0.01, 1)]
)
def test_intervals_cover_the_true_value_with_logged_propensities(epsilon, error_rate, most):
    rng, bandit = np.random.default_rng(0), table(2000, arms=5)
    truths = dict.fromkeys(("value", "snips", "ips"), 1 - error_rate)
    truths["lift"], covered = 0.8 * epsilon - error_rate, []
    for _ in range(300):
        log, _ = Behaviour(epsilon=epsilon).log(bandit, 2000, rng)
        chosen = np.eye(5)[(bandit.best + (rng.random(2000) < error_rate)) % 5]
        if not (result := estimated(log, chosen, 0.7 * chosen))["unsupported"]:
            covered.append(
                [result[f"{k}_low"] <= x <= result[f"{k}_high"] for k, x in truths.items()]
            )
    assert len(covered) > 290
    assert (np.mean(covered, axis=0) >= 0.92).all()
    assert (np.mean(covered, axis=0) <= most).all()


def test_a_loss_that_only_other_rows_show_widens_the_interval():
    log = Records(np.zeros((600, 1)), np.arange(600) % 5, np.full(600, 2.0), np.full(600, 0.2))
    result = estimated(log, np.tile(np.eye(5)[0], (600, 1)), np.full((600, 5), 2.0), (-498, 2))
    assert result["value_low"] == pytest.approx(2 - 500 * 1.92 / 120, rel=0.01)


def clicks(rng, rows):
    """A log whose behaviour uses the context alone, and each arm's true chance of a click."""
    x = rng.standard_normal((rows, 3))
    truth = expit(np.stack([x[:, 0] * x[:, 1], x[:, 2], -x[:, 0]], axis=1))
    chances = 0.15 + 0.55 * softmax(1.5 * x, axis=1)
    arms = (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    clicked = rng.random(rows) < truth[np.arange(rows), arms]
    return pd.DataFrame(x).add_prefix("x").assign(shown=arms, clicked=clicked), truth


def test_intervals_cover_the_true_value_with_estimated_propensities():
    rng = np.random.default_rng(0)
    fresh, truth = clicks(rng, 10_000)
    covered = []
    for _ in range(15):
        log = clicks(rng, 2000)[0]
        policy = bandit_bench.learn(
            "data.encoding=standard",
            algo="lin_lcb",
            data=log,
            action="shown",
            reward="clicked",
            quiet=True,
        )
        value, result = truth[np.arange(10_000), policy.select(fresh)].mean(), policy.estimates
        assert result["propensities"] == "estimated"
        covered.append(
            [result[f"{k}_low"] <= value <= result[f"{k}_high"] for k in ("snips", "value")]
        )
    assert (np.mean(covered, axis=0) >= 0.8).all()


@pytest.mark.parametrize(
    ("agreeing", "propensity", "guessed", "reason"),
    [
        (10, 0.5, False, "worth 10 records"),
        (800, 1.0, False, "arms that the log never does"),
        (800, 1.0, True, "arms that the log"),
        (1000, 0.1, False, "too low to be true"),
    ],
)
def test_a_log_that_cannot_support_an_estimate_gives_no_number(
    agreeing, propensity, guessed, reason
):
    log = Records(
        np.zeros((1000, 1)), np.zeros(1000, int), np.arange(1000) % 2, np.full(1000, propensity)
    )
    chosen = np.eye(2)[(np.arange(1000) >= agreeing).astype(int)]
    result = estimated(log, chosen, np.zeros((1000, 2)), estimated=guessed)
    assert result["value"] is None
    assert reason in result["unsupported"]


def test_the_judge_takes_no_setting_from_the_learners_defaults():
    assert Network().settings().keys() - NETWORK.keys() == {
        "layout",
        "rescale",
        "loss",
        "weight_decay",
    }  # given by each model, or for each log
