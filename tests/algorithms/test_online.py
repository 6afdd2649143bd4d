import numpy as np
import pytest
import torch

from bandit_bench.errors import BenchError
from bandit_bench.interface import Problem
from bandit_bench.worlds.labelled import TableBandit
from bandit_bench.worlds.synthetic import Quadratic
from tests.problems import (
    LINEAR,
    NEURAL,
    arms_of,
    log_of,
    policy,
    problem_of,
    small,
    synthetic,
    table,
)


def test_linucb_scores_the_textbook_example():
    linucb = policy("algo=linucb algo.lam=1 algo.alpha=2 algo.intercept=false", Problem(2, 1, 10))
    linucb.update(np.ones(1), 0, 1.0)
    assert linucb.scores(np.ones(1))[0] == pytest.approx(1.9142, abs=1e-4)


def test_linear_thompson_samples_have_the_posteriors_moments():
    sampler = policy("algo=lin_ts algo.alpha=1 algo.intercept=false", Problem(2, 1, 100))
    for _ in range(99):
        sampler.update(np.ones(1), 0, 1.0)
    samples = scores_drawn(sampler, np.ones(1))
    assert samples[:, 0].mean() == pytest.approx(0.99, abs=0.005)
    assert samples[:, 0].var() == pytest.approx(0.01, rel=0.06)


def scores_drawn(sampler, context):
    estimate = sampler.model.estimate(context)
    return estimate.mean + sampler.rule.alpha * estimate.width * estimate.draws(
        sampler.rng, (6000,)
    )


def test_arms_that_share_a_theta_are_sampled_together_even_with_more_arms_than_features():
    sampler = policy(
        "algo=lin_ts protocol=paper algo.alpha=1 algo.warmup=0", Problem(3, 2, 9, True)
    )
    context = np.array([[1.0, 0], [1, 1], [0, 2]])
    sampler.update(context, 0, 1.0)
    expected = context @ np.diag([0.5, 1]) @ context.T
    np.testing.assert_allclose(
        np.cov(scores_drawn(sampler, context).T), expected, rtol=0.06, atol=0.05
    )


def test_neural_linear_samples_a_students_t():
    bandit = table(20)
    sampler = policy(
        f"{small('neural_linear')} algo.alpha=1 algo.lam=1 algo.H=50", Problem(3, 5, 100)
    )
    sampler.learn(log := log_of(bandit, 1.0))
    arms, phi = log.arms, sampler.model.features(bandit.contexts)[:, 0]
    own, rewards = phi[arms == 0], (bandit.best == 0)[arms == 0] - 0.5
    precision = np.eye(11) + own.T @ own
    theta = np.linalg.solve(precision, own.T @ rewards)
    a, b = 6 + len(own) / 2, 6 + (rewards @ rewards - theta @ precision @ theta) / 2
    variance = b / (a - 1) * phi[0] @ np.linalg.solve(precision, phi[0])
    samples = scores_drawn(sampler, bandit.contexts[0])[:, 0]
    assert samples.mean() == pytest.approx(phi[0] @ theta, abs=4 * np.sqrt(variance / 6000))
    assert samples.var() == pytest.approx(variance, rel=0.08)


def test_neural_ts_samples_around_f_with_the_gradients_norm():
    words = f"{small('neural_ts', 'paper')} algo.alpha=0.5 algo.warmup=0"
    context = table().contexts[0]
    plain = policy(f"{words} implementation=plain", Problem(3, 5, 10))
    plain.x = plain.network.inputs(context)
    f = plain.predict()
    samples = scores_drawn(policy(words, Problem(3, 5, 10)), context)
    np.testing.assert_allclose(samples.mean(axis=0), f, atol=0.03)
    np.testing.assert_allclose(samples.std(axis=0), 0.5 * plain.widths, rtol=0.05)


@pytest.mark.parametrize("protocol", ["paper", "tuned"])
@pytest.mark.parametrize("algo", [*LINEAR, *NEURAL, "uniform"])
@pytest.mark.parametrize(("arms", "features"), [(2, 1), (7, 2), (2, 9)])
def test_any_numbers_of_arms_and_features_work(algo, protocol, arms, features):
    for world in (table, synthetic):
        chosen = arms_of(small(algo, protocol), world(90, arms, features))
        assert set(chosen) == set(range(arms))


@pytest.mark.parametrize("algo", ["linucb", "neural_greedy", "neural_ucb"])
def test_tied_arms_are_chosen_at_random_but_repeatably(algo):
    words, problem = f"{small(algo, 'paper')} algo.warmup=0", Problem(4, 3, 10)
    first = [policy(words, problem, seed).select(np.zeros(3)) for seed in [*range(40), 0]]
    assert set(first) == {0, 1, 2, 3}
    assert first[0] == first[-1]


@pytest.mark.parametrize("protocol", ["paper", "tuned"])
@pytest.mark.parametrize(
    "change",
    ["L=3", "m=20", "k=7", "H=17", "lam=9", "alpha=3", "eta=1e-6"],
)
def test_each_hyperparameter_takes_effect(protocol, change):
    words = small("neural_linucb", protocol)
    assert (arms_of(words, table(400)) != arms_of(f"{words} algo.{change}", table(400))).any()


@pytest.mark.parametrize("algo", NEURAL)
@pytest.mark.parametrize(
    "change", ["protocol=paper algo.eta=10", "protocol=tuned algo.eta=50 algo.weight_decay=0"]
)
def test_training_that_diverges_stops_and_names_the_step_size(algo, change):
    words = small(algo, change.split()[0].removeprefix("protocol="))
    with pytest.raises(BenchError, match=r"diverged.*algo\.eta"):
        arms_of(f"{words} {change}", table())


@pytest.mark.parametrize("algo", NEURAL)
def test_training_makes_a_network_much_better(algo):
    x = np.random.default_rng(0).standard_normal((2500, 8)).astype(np.float32)
    bandit = TableBandit(x, (x[:, 0] * x[:, 1] > 0).astype(int), 2)
    trained, untrained = (
        (arms_of(f"algo={algo} {steps}", bandit) != bandit.best)[-1000:].sum()
        for steps in ("", "algo.steps=0")
    )
    assert trained < 0.5 * untrained


def test_relevance_finds_the_few_inputs_that_matter_among_many():
    x = np.random.default_rng(0).standard_normal((2500, 150)).astype(np.float32)
    bandit = TableBandit(x, (np.abs(x[:, 0]) > 0.7).astype(int), 2)

    def mistakes(words):  # one seed may be slow to find the input
        return np.median([bandit.regrets(arms_of(words, bandit, seed=s)).sum() for s in range(5)])

    with_it, without = (mistakes(f"algo.relevance={on}") for on in ("true", "false"))
    assert with_it < 0.85 * without  # about 0.63


def test_the_default_soon_finds_both_ends_of_the_quadratic():
    late = []
    for seed in range(12):
        bandit = Quadratic().draw(1200, np.random.default_rng([seed, 0]))
        late.append(bandit.regrets(arms_of("algo=neural_linucb", bandit, seed=seed))[-400:].mean())
    assert np.sum(np.array(late) > 0.1) <= 3  # a policy that knows one end loses 0.5 a round


def test_the_papers_literal_initialisation_gives_no_features_and_no_gradient():
    words = f"{small('neural_ucb', 'paper')} algo.init=symmetric"
    bandit = table()
    network = policy(words, problem_of(bandit)).model.features
    assert np.abs(network(bandit.contexts)).max() < 1e-14
    # Only rounding opens a unit. In exact arithmetic, here whole numbers, none is open.
    network.core.weights[...] = np.round(8 * network.core.weights)
    network.core.forward(np.tile(np.arange(1.0, 6), (1, 2)), np.array([0, 1, 1, 1]))
    network.core.backward(np.ones((1, 1)))
    assert not network.core.gradient.any()
    ours = policy(small("neural_ucb", "paper"), problem_of(bandit)).model.features
    assert ours(bandit.contexts).max() > 0.5


def test_the_unit_of_the_rewards_hardly_matters():
    class InCents(TableBandit):
        def pull(self, t, arm):
            return 300 + 5000 * super().pull(t, arm)

    plain = table(2000)
    mistakes = [
        (arms_of("algo=neural_linucb", bandit) != plain.best).sum()
        for bandit in (plain, InCents(plain.contexts, plain.best, 3))
    ]
    assert mistakes[1] < 1.5 * mistakes[0]  # 1.0 ± 0.1 over seeds


def trunk(features):
    return torch.nn.Sequential(
        torch.nn.Linear(features, 32), torch.nn.BatchNorm1d(32), torch.nn.Tanh()
    )


@pytest.mark.parametrize("world", [table, synthetic])
def test_a_users_module_is_trained_as_the_trunk(world):
    bandit, words = world(1200), f"algo=neural_linucb algo.trunk={__name__}.trunk"
    trained, untrained = (
        bandit.regrets(arms_of(f"{words} {steps}", bandit))[-500:].sum()
        for steps in ("algo.eta=0.01 algo.weight_decay=0.1", "algo.steps=0")
    )
    assert trained < 0.7 * untrained


def test_the_convolutional_trunk_learns_digits():
    from sklearn.datasets import load_digits

    x, y = load_digits(return_X_y=True)
    bandit = TableBandit((x[:700] / 16).astype(np.float32), y[:700], 10)
    assert (arms_of("algo=neural_linucb algo.trunk=conv", bandit) != y[:700])[-200:].mean() < 0.25
    with pytest.raises(BenchError, match="square images"):
        arms_of("algo=neural_linucb algo.trunk=conv", table())
