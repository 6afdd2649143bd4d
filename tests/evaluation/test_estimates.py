import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import bandit_bench
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.estimates import estimate_value
from bandit_bench.evaluation.judge import NETWORK
from bandit_bench.interface import Records
from bandit_bench.parts import Network
from tests.problems import table


def test_the_estimates_match_a_sum_by_hand():
    arms, rewards = np.tile([0, 0, 1, 1], 50), np.tile([1.0, 0, 1, 1], 50)
    log = Records(np.zeros((200, 1)), arms, rewards, np.tile([0.25, 1, 0.5, 0.5], 50))
    always_first, predicted = np.tile([1.0, 0], (200, 1)), np.tile([[0.5, 0], [0, 0]], (100, 1))
    result = estimate_value(log, always_first, predicted)
    assert result["snips"] == pytest.approx(4 / 5)
    assert result["value"] == pytest.approx(0.25 + 4 * 0.5 / 5)
    assert result["effective_sample_size"] == pytest.approx(50 * 25 / 17)
    assert result["log_mean_reward"] == 0.75


@pytest.mark.parametrize(
    ("epsilon", "error_rate", "most"), [(1.0, 0.3, 0.985), (0.1, 0.2, 1), (0.1, 0.01, 1)]
)
def test_intervals_cover_the_true_value_with_logged_propensities(epsilon, error_rate, most):
    rng, bandit = np.random.default_rng(0), table(2000, arms=5)
    covered = []
    for _ in range(300):
        log, _ = Behaviour(epsilon=epsilon).log(bandit, 2000, rng)
        chosen = np.eye(5)[(bandit.best + (rng.random(2000) < error_rate)) % 5]
        result = estimate_value(log, chosen, 0.7 * chosen)
        if not result["unsupported"]:
            ends = [(result[f"{key}_low"], result[f"{key}_high"]) for key in ("snips", "value")]
            covered.append([low <= 1 - error_rate <= high for low, high in ends])
    assert len(covered) > 290
    assert (np.mean(covered, axis=0) >= 0.93).all()
    assert (np.mean(covered, axis=0) <= most).all()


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
    for _ in range(40):
        log = clicks(rng, 3000)[0]
        policy = bandit_bench.learn(
            algo="lin_lcb", data=log, action="shown", reward="clicked", quiet=True
        )
        value, result = truth[np.arange(10_000), policy.select(fresh)].mean(), policy.estimates
        assert result["propensities"] == "estimated"
        covered.append(
            [result[f"{k}_low"] <= value <= result[f"{k}_high"] for k in ("snips", "value")]
        )
    assert (np.mean(covered, axis=0) >= 0.875).all()


@pytest.mark.parametrize(
    ("agreeing", "propensity", "estimated", "reason"),
    [
        (10, 0.5, False, "worth 10 records"),
        (800, 1.0, False, "arms that the log never does"),
        (800, 1.0, True, "arms that the log"),
        (1000, 0.1, False, "too low to be true"),
    ],
)
def test_a_log_that_cannot_support_an_estimate_gives_no_number(
    agreeing, propensity, estimated, reason
):
    log = Records(
        np.zeros((1000, 1)), np.zeros(1000, int), np.arange(1000) % 2, np.full(1000, propensity)
    )
    chosen = np.eye(2)[(np.arange(1000) >= agreeing).astype(int)]
    behaviour = np.tile([1.0, 0], (1000, 1)) if estimated else None
    result = estimate_value(log, chosen, np.zeros((1000, 2)), behaviour)
    assert result["value"] is None
    assert reason in result["unsupported"]


def test_the_judge_takes_no_setting_from_the_learners_defaults():
    assert Network().settings().keys() - NETWORK.keys() == {
        "layout",
        "rescale",
        "loss",
    }  # given by each model
