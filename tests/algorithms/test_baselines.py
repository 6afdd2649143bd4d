import importlib.util

import lightgbm
import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from bandit_bench.engine import leaves
from bandit_bench.errors import BenchError
from bandit_bench.interface import Problem, Records
from tests.problems import arms_of, played, policy, settings, table


@pytest.mark.parametrize("algo", ["tree_ts", "tree_ucb", "bootstrap", "ee_net", "lmc_ts"])
def test_a_nonlinear_baseline_learns_what_a_line_cannot(algo):
    bandit = table(2500, arms=2, features=2)
    bandit.best[:] = bandit.contexts.prod(axis=1) > 0
    bandit = type(bandit)(bandit.contexts, bandit.best, 2)
    narrow = " algo.m=32 algo.k=32" * ("tree" not in algo)
    assert bandit.regrets(arms_of(f"algo={algo}{narrow}", bandit))[-1000:].mean() < 0.15


def test_the_leaves_outputs_are_lightgbms_own_and_one_round_updates_them_by_hand():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 3)).astype(np.float32)
    targets, forest, sums = (
        x[:, 0] * x[:, 1].astype(float),
        leaves.Forest(5),
        np.zeros((1, 5, 8, 3)),
    )
    targets -= targets.mean()  # where LightGBM starts
    forest.grow(x, targets, {"num_leaves": 8, "learning_rate": 0.3, "lambda_l2": 1.0})
    leaves.fill(sums[0], forest(x), targets, 0.3, 1.0)
    means = leaves.moments(sums, forest(x), 0.3, 1.0)[0]
    np.testing.assert_allclose(means, lightgbm.Booster(model_str=forest.text).predict(x), atol=1e-5)

    sums, stump = np.zeros((1, 1, 1, 3)), np.zeros((1, 1), np.uint8)
    for reward in (1.0, 3.0):
        leaves.update(sums[0], stump[0], reward, 0.5, 2.0)
    mean, variance = leaves.moments(sums, stump, 0.5, 2.0)[:, 0]
    assert (mean, variance) == pytest.approx((0.5 * 4 / 4, 0.25 * (2 + 0.25 + 0.1) / 9))


@pytest.mark.usefixtures("large_data")
@pytest.mark.parametrize(("data", "bound"), [("statlog", 161), ("magic", 1583), ("mushroom", 79)])
def test_tree_ts_is_no_worse_than_the_published_xgboost(data, bound):
    assert played(f"algo=tree_ts data={data} rounds=10000")[0]["regret"] < bound


def test_logistic_ts_comes_near_the_exact_fit_and_its_laplace_covariance():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 2))
    rewards = 1.0 * (rng.random(4000) < expit(x @ [1.5, -0.5] - 2))
    learner = policy("algo=logistic_ts algo.lam=1", Problem(2, 2, 4000))
    learner.learn(Records(x, np.zeros(4000, int), rewards))
    phi = np.pad(x, [(0, 0), (0, 1)], constant_values=1)
    exact = LogisticRegression(fit_intercept=False).fit(phi, rewards)
    weights = exact.predict_proba(phi).prod(axis=1)
    variances = np.diag(phi[:5] @ np.linalg.inv((weights * phi.T) @ phi + np.eye(3)) @ phi[:5].T)
    means, own = learner.model.assess(x[:5])
    np.testing.assert_allclose(means[:, 0], exact.decision_function(phi[:5]), atol=0.1)
    np.testing.assert_allclose(own[:, 0], variances, rtol=0.15)


@pytest.mark.parametrize("lam", [1e-4, 1, 100])
@pytest.mark.parametrize("rewards", [[1, 0, 0, 1], [0, 0, 1, 0.3], [1] * 20 + [0]])
def test_each_round_of_logistic_ts_moves_to_its_posteriors_mode(lam, rewards):
    learner, x = policy(f"algo=logistic_ts algo.lam={lam}", Problem(2, 1, 30)), np.ones((1, 1))

    def slope(logit, mean, variance, reward):
        return reward - expit(logit) - (logit - mean) / variance

    for reward in rewards:
        mean, variance = (each[0, 0] for each in learner.model.assess(x))
        learner.update(x[0], 0, reward)
        mode = brentq(slope, -1e5, 1e5, (mean, variance, reward))
        assert learner.model.predict(x)[0, 0] == pytest.approx(mode, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("algo", ["lin_ts", "logistic_ts"])
def test_thompson_sampling_spends_its_generators_normal_numbers_in_order(algo):
    learner, x = policy(f"algo={algo} algo.warmup=0", Problem(3, 1, 300), seed=5), np.ones(1)
    expected = np.random.default_rng(5).standard_normal((300, 3)).argmax(axis=1)
    assert [learner.select(x) for _ in range(300)] == expected.tolist()


def test_context_free_has_the_beta_posteriors_chances_and_takes_rewards_in_any_unit():
    learner = policy("algo=context_free", Problem(2, 1, 9))
    learner.learn(Records(np.zeros((2, 1)), [0, 1], [1.0, 0.0]))
    assert learner.probabilities(np.zeros(1))[0] == pytest.approx(
        5 / 6, abs=0.03
    )  # Beta(2,1) > (1,2)
    chances = []
    for unit, origin in ((2, 0.5), (900, -5000)):
        learner = policy("algo=context_free", Problem(2, 1, 9))
        learner.learn(
            Records(np.zeros((4, 1)), [0, 1, 0, 1], unit * np.array([3, 1, 0, 1]) + origin)
        )
        chances.append(learner.probabilities(np.zeros(1)))
    np.testing.assert_allclose(*chances)
    assert 0.55 < chances[0][0] < 0.85


def test_the_ensembles_members_disagree_more_where_it_has_no_data_and_a_round_follows_one():
    rng, learner = (
        np.random.default_rng(0),
        policy("algo=bootstrap algo.m=32 algo.k=32", Problem(2, 2, 9)),
    )
    x = rng.normal(size=(600, 2)) * [1, 0]
    learner.learn(Records(x, np.arange(600) % 2, 1.0 * (x[:, 0] > 0)))
    seen, unseen = (learner.model.assess(x[:100] + shift)[1].mean() for shift in (0, [0, 8]))
    assert unseen > 3 * seen
    estimate = learner.model.estimate(x[0])
    samples = estimate.mean + estimate.width * estimate.draws(rng, (200,))
    assert len(np.unique(samples.round(9), axis=0)) == 5


def test_ee_nets_second_network_makes_up_what_the_first_lacks():
    """Every reward of arm 0 is 1, so a first network that is held back keeps falling short."""
    x, scores = np.random.default_rng(0).normal(size=(300, 2)), []
    for alpha in (0, 1):
        words = f"algo=ee_net algo.m=32 algo.k=32 algo.rescale=false algo.alpha={alpha}"
        learner = policy(words, Problem(2, 2, 300))
        learner.model.features.epochs.steps = 0
        learner.learn(Records(x, np.zeros(300, int), np.ones(300)))
        scores.append(learner.scores(x[:50])[:, 0])
    assert np.abs(scores[1] - 1).mean() < 0.3 * np.abs(scores[0] - 1).mean()


def test_langevin_noise_has_its_stated_size_and_without_it_lmc_ts_is_greedy():
    bandit, words = table(), "algo.m=40 algo.k=40 algo.average=0"
    cold = arms_of(f"algo=lmc_ts algo.temperature=0 {words}", bandit)
    np.testing.assert_array_equal(cold, arms_of(f"algo=neural_greedy {words}", bandit))
    words += " algo.temperature=1e9 algo.eta=1e-12 algo.restart=0 algo.H=10 algo.steps=25"
    learner = policy(f"algo=lmc_ts {words}", Problem(3, 5, 10))
    before = learner.model.features.mlp.weights.copy()
    learner.learn(Records(bandit.contexts[:10], cold[:10], np.arange(10) % 2))
    moved = learner.model.features.mlp.weights - before
    assert moved.std() == pytest.approx((25 * 2 * 1e-12 * 1e9 / 10) ** 0.5, rel=0.06)


def test_vw_takes_its_flags_and_names_bad_ones(monkeypatch):
    words = "algo=vw data=linear data.noise=0.1 rounds=1500"
    learning, random = played(words)[0], played(words, algo_flags="--epsilon 1")[0]
    assert learning["regret"] < 0.4 * learning["uniform_regret"]
    assert random["regret"] == pytest.approx(random["uniform_regret"], rel=0.1)
    with pytest.raises(BenchError, match=r"refuses algo\.flags=--squarecbb"):
        played(words, algo_flags="--squarecbb")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(BenchError, match="run scripts/setup vw"):
        settings("algo=vw")
