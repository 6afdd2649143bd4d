import numpy as np
import pytest

from bandit_bench.errors import BenchError
from bandit_bench.evaluation.feedback import Feedback
from bandit_bench.evaluation.online import play
from tests.problems import (
    CONTEXTUAL,
    policy,
    problem_of,
    settings,
    small,
    spied,
    synthetic,
    table,
)


@pytest.mark.parametrize(
    ("words", "arrivals"),
    [
        ("", [1, 2, 3, 4, 5, 6, 7, 8]),
        ("feedback.delay=3", [4, 5, 6, 7, 8]),
        ("feedback.every=3", [3, 3, 3, 6, 6, 6]),
        ("feedback.delay=2 feedback.every=3", [3, 6, 6, 6]),
        ("feedback.delay=8", []),
    ],
)
def test_no_reward_is_seen_before_it_is_due_and_none_after(words, arrivals):
    spy, steps = spied(f"data=linear rounds=8 {words}")
    assert [lesson[0] for lesson in spy.lessons] == arrivals
    for t, (_, context, arm, reward) in enumerate(spy.lessons):
        np.testing.assert_array_equal(context, spy.contexts[t])
        assert (arm, reward) == (steps["arm"][t], steps["reward"][t])


def one_at_a_time(learner, bandit, delay, every):
    """With copies of the contexts, so that nothing can have been prepared."""
    contexts, arms, taught = bandit.contexts, [], 0
    for t, context in enumerate(contexts):
        arms.append(learner.select(context.copy()))
        while (t + 1) % every == 0 and taught + delay <= t:
            learner.update(contexts[taught].copy(), arms[taught], bandit.pull(taught, arms[taught]))
            taught += 1
    return arms


@pytest.mark.parametrize(("delay", "every"), [(2, 1), (70, 1), (5, 7), (0, 150)])
@pytest.mark.parametrize(
    ("words", "bandit"),
    [
        *((small(algo), table(330)) for algo in CONTEXTUAL),
        *((small(algo, "paper"), table(330)) for algo in ("neural_linucb", "neural_ucb")),
        *((small(algo), synthetic(330)) for algo in ("lin_ts", "neural_linear", "neural_ts")),
        (f"{small('neural_ucb', 'paper')} algo.covariance=full algo.m=4 algo.k=4", table(330)),
        ("algo=linucb algo.window=40", table(330)),
        ("algo=linucb algo.window=280", table(330, arms=2, features=260)),
    ],
)
def test_looking_ahead_changes_no_arm_when_rewards_are_late(words, bandit, delay, every):
    fast, slow = (policy(words, problem_of(bandit)) for _ in range(2))
    arms = play(fast, bandit, feedback=Feedback(delay=delay, every=every))[1]["arm"]
    assert arms.tolist() == one_at_a_time(slow, bandit, delay, every)


@pytest.mark.parametrize(
    ("words", "mode", "message"),
    [
        ("feedback.delay=-1", "online", "feedback.delay=-1 is not valid"),
        ("feedback.dealy=1", "online", "Did you mean 'feedback.delay'"),
        ("feedback=3", "online", "feedback takes feedback.delay"),
        ("feedback.every=2", "offline", "feedback has no effect"),
        ("feedback.delay=1 implementation=plain", "online", "plain has no feedback"),
    ],
)
def test_bad_feedback_is_refused(words, mode, message):
    with pytest.raises(BenchError, match=message):
        settings(words, mode)
