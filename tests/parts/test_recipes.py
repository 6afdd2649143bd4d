import numpy as np
import pytest

from bandit_bench import parts
from bandit_bench.algorithms.kern_lcb import Kernel
from bandit_bench.algorithms.neural_linucb import NeuralLinUCB
from bandit_bench.errors import BenchError
from bandit_bench.evaluation.online import play
from bandit_bench.parts.scale import reward_scale
from tests.problems import arms_of, log_of, problem_of, settings, table


class Bonus(parts.Rule):
    alpha: float = 0.17

    def scores(self, estimate):
        return estimate.mean + self.alpha * estimate.width


class Products(parts.Features):
    def transform(self, contexts):
        return np.hstack([contexts, (contexts[:, None] * contexts[..., None]).reshape(-1, 25)])


def test_a_users_rule_in_place_of_ucb_plays_the_built_ins_arms():
    bandit = table(400)
    own = NeuralLinUCB(problem_of(bandit), 0, rule=Bonus(), dtype="float64")
    np.testing.assert_array_equal(
        play(own, bandit)[1]["arm"], arms_of("algo.dtype=float64", bandit)
    )


def test_the_parts_defaults_are_neural_linucbs():
    recipe = parts.Policy.recipe(model=parts.Ridge(features=parts.Network()), rule=parts.UCB())
    assert recipe.settings().items() <= (settings("").algo.arguments | {"device": "cpu"}).items()


MODELS = [
    parts.Ridge(features=Products()),
    parts.Ridge(features=parts.Layers()),
    parts.Ridge(features=parts.Network(m=20, k=20)),
    parts.Gradients().replace(m=20, k=20),
    parts.Predictions().replace(m=20, k=20),
]
RULES = [parts.UCB(), parts.Thompson(), parts.EpsilonGreedy(), parts.InverseGap(), Bonus()]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("model", [*MODELS, Kernel()])
def test_any_model_learns_under_any_rule(model, rule):
    bandit = table(500)
    made = parts.Policy(problem_of(bandit), 0, model=model, rule=rule)
    log = log_of(bandit, 1.0, 400)
    made.model.fit(log[:380])
    made.learn(log[380:])
    assert bandit.regrets(made.act(bandit.contexts)).mean() < 0.5  # by chance, 0.67


@pytest.mark.parametrize("model", MODELS)
def test_any_model_learns_from_a_log(model):
    bandit = table(800)
    made = parts.Pessimist(problem_of(bandit), 0, model=model)
    made.learn(log_of(bandit, 1.0))
    assert bandit.regrets(made.act(bandit.contexts)).mean() < 0.5


def test_policies_of_one_class_share_nothing():
    bandit = table()
    first, second = (NeuralLinUCB(problem_of(bandit), 0) for _ in range(2))
    before = second.scores(bandit.contexts)
    play(first, bandit)
    np.testing.assert_array_equal(second.scores(bandit.contexts), before)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: parts.Ridge(lam=0), "lam=0 is not valid: it must be greater than 0"),
        (lambda: parts.Ridge(features=parts.UCB()), "must be a Features"),
        (lambda: NeuralLinUCB.recipe(alhpa=1), "Did you mean 'alpha'"),
        (lambda: parts.Network().fixed(m=5).replace(m=6), "unknown setting 'm'"),
        (lambda: parts.Policy.recipe(), "must be a RewardModel"),
    ],
)
def test_a_part_checks_its_own_settings(make, message):
    with pytest.raises(BenchError, match=message):
        make()


def test_scores_are_in_the_rewards_units():
    bandit = table(600)
    log = log_of(bandit, 1.0)
    log.rewards[:] = 100 + 20 * log.rewards
    made = parts.Policy(problem_of(bandit), 0, model=parts.Predictions())
    made.learn(log)
    assert made.scores(bandit.contexts).mean() == pytest.approx(log.rewards.mean(), abs=2)


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [([0, 0, 0, 1], (0.5, 1)), ([10, 30, 30], (20, 20)), ([1, 1], (0.5, 1)), ([7, 7], (7.5, 1))],
)
def test_two_valued_rewards_become_plus_and_minus_a_half(rewards, expected):
    assert reward_scale(np.array(rewards, float)) == expected
