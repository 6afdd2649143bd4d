"""No default depends on the rewards' units."""

import numpy as np
import pytest

from bandit_bench import parts
from bandit_bench.algorithms.linucb import LinUCB
from bandit_bench.interface import Problem, Records
from tests.problems import (
    CONTEXTUAL,
    OFFLINE,
    log_of,
    policy,
    problem_of,
    small,
    table,
    taught,
)

UNITS = [(100, 20), (-0.003, 0.001), (0, 1e6)]


def mistakes(algo, bandit, low, unit):
    learner, wrong = policy(small(algo), problem_of(bandit)), 0
    contexts = getattr(learner, "preview", iter)(bandit.contexts)
    for context, best in zip(contexts, bandit.best, strict=True):
        arm = learner.select(context)
        learner.update(context, arm, low + unit * (arm == best))
        wrong += arm != best
    return wrong


@pytest.mark.parametrize("algo", [*CONTEXTUAL, "context_free", "vw"])
def test_a_change_of_units_changes_regret_little(algo):
    bandit = table(700)
    usual = mistakes(algo, bandit, 0, 1)
    for low, unit in UNITS:
        # The early rounds differ, so two runs are as far apart as two seeds.
        assert mistakes(algo, bandit, low, unit) == pytest.approx(usual, rel=0.4)


@pytest.mark.parametrize("algo", [each for each in OFFLINE if each != "cloning"])
def test_a_change_of_units_leaves_an_offline_policy_as_it_is(algo):
    bandit, words = table(400), f"algo={algo}"
    words += " algo.m=12 algo.k=12 algo.dtype=float64" * algo.startswith("neural")
    log = log_of(bandit, 0.2)
    usual = taught(words, bandit, log).act(bandit.contexts)
    for low, unit in UNITS:
        other = Records(log.contexts, log.arms, low + unit * log.rewards, log.propensities)
        assert np.mean(taught(words, bandit, other).act(bandit.contexts) == usual) > 0.97


@pytest.mark.parametrize("window", [None, 20])
@pytest.mark.parametrize(
    "problem",
    [
        Problem(3, 4, 60),
        Problem(3, 300, 60),
        Problem(3, 4, 60, per_arm=True),
        Problem(3, 4, 60, items=np.array([[1.0, 0], [0, 2], [1, 1]])),
    ],
)
def test_a_linear_model_scores_as_if_rewards_had_always_run_from_0_to_1(problem, window):
    rng = np.random.default_rng(0)
    contexts, rewards = rng.normal(size=(60, *problem.context_shape)), rng.normal(50, 9, 60)
    arms, low, unit = rng.integers(3, size=60), rewards.min(), np.ptp(rewards)
    own, plain = (LinUCB(problem, 0, window=window, rescale=on) for on in (True, False))
    own.learn(Records(contexts, arms, rewards))
    plain.learn(Records(contexts, arms, (rewards - low) / unit))
    np.testing.assert_allclose(own.scores(contexts), low + unit * plain.scores(contexts))


def test_features_of_your_own_leave_the_rewards_as_they_are():
    made = parts.Policy(Problem(2, 1, 9), 0, model=parts.Ridge(features=parts.Features(), lam=1.0))
    made.update(np.ones(1), 0, 10.0)
    assert made.scores(np.ones(1)) == pytest.approx([5, 0])
