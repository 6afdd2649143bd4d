import numpy as np
import pytest

from bandit_bench.algorithms.neural_linucb import NeuralLinUCB
from bandit_bench.engine.evidence import Posterior
from bandit_bench.evaluation.online import play
from bandit_bench.interface import Problem, Records
from bandit_bench.worlds.noisy import Flat
from tests.problems import played, problem_of, table


def test_where_contexts_say_nothing_the_linear_model_takes_over_and_halves_the_regret():
    bandit = Flat().draw(5000, np.random.default_rng(0))
    blended, alone = (
        play(NeuralLinUCB(problem_of(bandit), 0, linear=on), bandit)[0] for on in (True, False)
    )
    assert blended["network_share"] < 0.2
    assert blended["regret"] < alone["regret"] / 2


def test_on_clean_nonlinear_labels_the_network_keeps_the_say():
    bandit = table(2000)
    assert play(NeuralLinUCB(problem_of(bandit), 0), bandit)[0]["network_share"] > 0.7


def test_the_default_finds_the_hard_wheels_rare_reward():
    measures, _ = played("data=wheel data.delta=0.95 rounds=5000")
    assert measures["regret"] < 0.4 * measures["uniform_regret"]


def test_the_share_follows_a_window_when_rewards_turn_from_linear_to_not():
    rng = np.random.default_rng(0)
    x, arms = rng.normal(size=(3000, 3)), rng.integers(2, size=3000)
    made = NeuralLinUCB(Problem(2, 3, 3000), 0, window=300, m=32, k=32)
    made.learn(Records(x, arms, x[:, 0] + rng.normal(size=3000))[:1000])
    assert made.measures()["network_share"] < 0.5
    made.learn(Records(x, arms, 3 * np.abs(x[:, 0]))[1000:])
    assert made.measures()["network_share"] > 0.7


def test_the_posterior_finds_the_noise_and_a_slope_and_takes_no_noise_for_one():
    rng = np.random.default_rng(0)
    x, heads = rng.normal(size=(4000, 5)), rng.integers(2, size=4000)
    noise, model, probes = rng.normal(0, 2, 4000), Posterior(3, 5), np.eye(5)
    model.fit(x, heads, noise + x[:, 0] * heads, unit=1.0)
    assert model.noise == pytest.approx(2, rel=0.05)
    assert model.means(probes)[0, :2] == pytest.approx([0, 1], abs=0.2)
    assert (model.widths(probes)[:, 2] > 3 * model.widths(probes)[:, 0]).all()  # never seen

    model.fit(x, heads, noise, unit=1.0)
    assert model.means(probes).std(axis=0).max() < 0.3 * 2 / 2000**0.5  # of least squares'


@pytest.mark.parametrize("items", [None, np.array([[1.0, 0], [0, 40], [1, 70]])])
@pytest.mark.parametrize("layout", ["heads", "onehot"])
def test_the_linear_model_is_asked_about_the_inputs_that_it_learned_from(items, layout):
    rng = np.random.default_rng(0)
    x, arms = rng.normal(50, 9, (40, 4)), rng.integers(3, size=40)
    problem = Problem(3, 4, 40, items=items, columns=(1, 3))
    made = NeuralLinUCB(problem, 0, layout=layout, m=4, k=4)
    made.learn(Records(x, arms, rng.normal(size=40)))
    network, columns = made.model.features, problem.own_columns()
    asked = network.input_columns(x, columns)[np.arange(40), arms * problem.shared]
    np.testing.assert_allclose(asked, network.history.inputs[:40, columns], atol=1e-5)
