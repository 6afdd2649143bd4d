import numpy as np
import pytest

from bandit_bench.algorithms.linucb import LinUCB
from bandit_bench.parts import Epochs, ForcedPulls, Problem


@pytest.mark.parametrize("played", [1, 10, 256, 700, 5000])
def test_shuffled_batches_see_every_round_once_before_any_twice(played):
    rows = Epochs().batches(played, 10, 14, np.random.default_rng(0))
    assert rows.shape == (14, 128)
    for start in range(0, rows.size, played):
        one_pass = rows.ravel()[start : start + played]
        assert len(set(one_pass)) == len(one_pass)
    assert rows.min() >= 0
    assert rows.max() < played


@pytest.mark.parametrize(
    ("problem", "rounds"),
    [
        (Problem(7, 300, 999), 7),
        (Problem(30, 5, 999, True), 30),
        (Problem(30, 20, 999, True), 80),
        (Problem(2, 2000, 999, True), 400),
    ],
)
def test_the_warm_up_grows_with_the_features_only_where_each_arm_has_a_context(problem, rounds):
    for warmup, expected in (("auto", rounds), (2, 2 * problem.arms)):
        (pulls := ForcedPulls(warmup=warmup)).begin(problem)
        assert pulls.rounds == expected


def pulls_of_a_greedy_policy(rewards, warmup="auto", delay=0, log=False):
    """Of three arms, when the policy itself always wants the first."""
    (pulls := ForcedPulls(warmup=warmup)).begin(Problem(3, 2, len(rewards)))
    if log:
        pulls.waive()
    arms = []
    for t, reward in enumerate(rewards):
        arms.append(pulls.pull(np.arange(3)) or 0)
        if t >= delay:
            pulls.reward(arms[t - delay], reward)
    return np.bincount(arms).tolist()


def test_only_graded_rewards_give_each_arm_a_quota():
    graded, quota = np.arange(2000) % 3, int(10 * 1999**0.3)
    assert pulls_of_a_greedy_policy(graded)[1:] == [quota, quota]
    assert pulls_of_a_greedy_policy(graded, delay=50)[1:] == [quota, quota]
    assert pulls_of_a_greedy_policy(100 + 20 * (graded == 1))[1:] == [5, 5]  # until ten lows
    assert pulls_of_a_greedy_policy(graded % 2)[1:] == [1, 1]
    assert pulls_of_a_greedy_policy(graded, warmup=2)[1:] == [2, 2]
    assert pulls_of_a_greedy_policy(graded, log=True)[1:] == [1, 1]


def test_one_bad_reward_beside_a_safe_arm_does_not_end_exploration():
    policy, risky = LinUCB(Problem(2, 1, 300), 0), iter([-35, -35, *[5] * 300])
    for _ in range(300):
        arm = policy.select(np.ones(1))
        policy.update(np.ones(1), arm, next(risky) if arm else 0)
    assert policy.scores(np.ones(1)).argmax() == 1
