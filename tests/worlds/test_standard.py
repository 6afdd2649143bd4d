import numpy as np
import pytest
from scipy import integrate, special, stats

from bandit_bench.errors import BenchError
from tests.problems import OFFLINE, ONLINE, opened, played, settings, small


def drawn(words, rounds=20_000, seed=0):
    return opened(words).world.bandit(rounds, np.random.default_rng(seed))


def uniform_regret(words, rounds=20_000, seeds=1):
    """A round's, by the world's own account."""
    bandits = [drawn(words, rounds, seed) for seed in range(seeds)]
    nothing = np.zeros(rounds, int)
    return np.mean([b.outcome(nothing, nothing)[0]["uniform_regret"] for b in bandits]) / rounds


def rewards(bandit, arms):
    arms = np.broadcast_to(arms, bandit.rounds).tolist()
    return np.array([bandit.pull(t, arm) for t, arm in enumerate(arms)])


@pytest.mark.parametrize("delta", [0.5, 0.95])
def test_the_wheels_uniform_regret(delta):
    inside, outside = 1.2 - (1.2 + 4) / 5, 50 - (50 + 1.2 + 3) / 5
    by_hand = delta**2 * inside + (1 - delta**2) * outside
    regret = uniform_regret(f"data=wheel data.delta={delta}", 200_000)
    assert regret == pytest.approx(by_hand, rel=0.03)


def test_each_quadrant_of_the_wheel_has_its_arm_and_the_large_reward_less_noise():
    bandit = drawn("data=wheel data.delta=0.5")
    x, paid = bandit.contexts, rewards(bandit, bandit.best)
    rim = np.linalg.norm(x, axis=1) >= 0.5
    assert set(bandit.best[~rim]) == {0}
    assert (
        len({(*np.sign(point), arm) for point, arm in zip(x[rim], bandit.best[rim], strict=True)})
        == 4
    )
    assert set(bandit.best[rim]) == {1, 2, 3, 4}
    assert [paid[rim].std(), paid[~rim].std()] == pytest.approx([0.01, 0.05], rel=0.05)


def test_flats_uniform_regret_is_the_gap_from_the_middle_to_the_top():
    assert uniform_regret("data=flat") == pytest.approx(0.08 - 0.05)
    assert len({drawn("data=flat", 1, seed).best[0] for seed in range(10)}) > 3
    bandit = drawn("data=flat")
    assert rewards(bandit, bandit.best).mean() == pytest.approx(0.08, rel=0.1)


def test_linears_uniform_regret_is_the_expected_highest_of_eight_normals():
    """Given x, the arms' means are independent, with the deviation ‖x‖/√10."""
    by_hand = 1.4236 * stats.chi(10).mean() / 10**0.5
    assert uniform_regret("data=linear", 300, seeds=200) == pytest.approx(by_hand, rel=0.025)
    bandit = drawn("data=linear")
    assert (rewards(bandit, 2) - bandit.expected(slice(None))[:, 2]).std() == pytest.approx(1, 0.03)


def test_logistics_uniform_regret_matches_the_integral():
    z, length = np.linspace(-7, 7, 701)[:, None], np.linspace(0, 8, 161)
    chances = special.expit(-3 + z * np.sqrt(0.49 * length**2 / 10 + 0.09))
    highest_less_any = stats.norm.pdf(z) * (8 * stats.norm.cdf(z) ** 7 - 1)
    by_length = integrate.trapezoid(chances * highest_less_any, z[:, 0], axis=0)
    by_hand = integrate.trapezoid(by_length * stats.chi(10).pdf(length), length)
    assert uniform_regret("data=logistic", 300, seeds=300) == pytest.approx(by_hand, rel=0.05)


def test_mushroom_risks_uniform_regret(large_data):
    """Half of the 4,208 edible are left, for 5 each, and half of the 3,916 others are eaten."""
    by_hand = (4208 * 5 + 3916 * 15) / 2 / 8124
    assert uniform_regret("data=mushroom_risk data.order=shuffle", 8124) == pytest.approx(by_hand)
    bandit = drawn("data=mushroom_risk")  # for more rounds than it has rows
    eaten = rewards(bandit, 1)
    assert not rewards(bandit, 0).any()
    assert set(eaten) == {5, -35}
    assert np.mean(eaten == -35) == pytest.approx(3916 / 8124 / 2, abs=0.015)


def test_pay_makes_rewards_chancy_and_regret_expected():
    words = "data=statlog data.pay=[0.02,0.1] data.encoding=unit"
    assert uniform_regret(words) == pytest.approx(0.08 * 6 / 7)
    bandit = drawn(words, 50_000)
    wrong = (bandit.best + 1) % 7
    assert rewards(bandit, bandit.best).mean() == pytest.approx(0.1, rel=0.05)
    assert rewards(bandit, wrong).mean() == pytest.approx(0.02, rel=0.12)
    np.testing.assert_allclose(bandit.regrets(wrong), 0.08)


@pytest.mark.parametrize("pay", ["0.5", "[0.7,0.3]", "[0,2]", "[0.1,0.2,0.3]"])
def test_a_bad_pay_says_what_it_must_be(pay):
    with pytest.raises(BenchError, match=r"data.pay=.* must be \[a,b\]"):
        settings(f"data.pay={pay}")


@pytest.mark.parametrize(
    "words",
    [
        "data=wheel",
        "data=logistic data.switch=30",
        "data=magic data.pay=[.3,.7] data.order=resample",
    ],
)
def test_a_short_run_is_the_start_of_a_long_one(words):
    short, long = (played(f"{words} algo=linucb rounds={n}")[1] for n in (100, 300))
    np.testing.assert_array_equal(short["reward"], long["reward"][:100])


@pytest.mark.parametrize("algo", ONLINE)
def test_every_online_algorithm_plays_a_noisy_world_that_drifts_and_answers_late(algo):
    words = f"{small(algo)} data=linear data.switch=500 feedback.delay=7 feedback.every=3"
    measures, _ = played(f"{words} rounds=600")
    share = measures["regret"] / measures["uniform_regret"]
    assert 0.85 < share < 1.15 if algo in ONLINE[:2] else share < 0.9


@pytest.mark.parametrize("algo", OFFLINE)
def test_a_standard_world_serves_offline(algo):
    measures, _ = played(f"algo={algo} data=linear behaviour.epsilon=0.5 rounds=1000", "offline")
    assert measures["suboptimality"] < 0.7  # a uniform policy loses 1.39


def test_a_resampled_log_is_judged_on_rows_that_it_does_not_hold():
    world = opened("data=magic data.order=resample data.encoding=unit").world
    rows = world.bandit(40_000, np.random.default_rng(0), others=10_000).rows
    assert not set(rows[:40_000]) & set(rows[40_000:])
