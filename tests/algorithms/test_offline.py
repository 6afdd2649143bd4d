import copy
import dataclasses

import numpy as np
import pytest
import torch

from bandit_bench.algorithms.plain.whole_network import gradient
from bandit_bench.errors import BenchError
from bandit_bench.interface import Problem, Records
from tests.problems import (
    log_of,
    policy,
    problem_of,
    synthetic,
    table,
    taught,
)

PESSIMISTS = ["neuralcb", "neural_lin_lcb", "lin_lcb", "kern_lcb"]


@pytest.mark.parametrize("world", [table, synthetic])
@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_neuralcb_follows_the_slides_step_by_step(world, covariance):
    bandit, m, lam, iota, beta = world(40), 6, 0.05, 0.03, 0.7
    log, shape = log_of(bandit, 0.5), "protocol=paper algo.m=6 algo.k=6 algo.dtype=float64"
    words = f"{shape} algo.lam={lam} algo.eta={iota} algo.beta={beta} algo.covariance={covariance}"
    fast = policy(f"algo=neuralcb {words}", problem_of(bandit), mode="offline")

    plain = policy(f"algo=neural_greedy {shape} implementation=plain", problem_of(bandit)).network
    weights, initial = list(plain.net.parameters()), copy.deepcopy(list(plain.net.parameters()))
    covariances = lam * torch.eye(sum(w.numel() for w in weights), dtype=torch.float64)
    for t in range(1, len(log) + 1):
        x = plain.inputs(log.contexts[t - 1])
        kept = covariances if covariance == "full" else covariances.diag().diag()
        pairs = [gradient(plain, x[arm], arm) for arm in range(3)]
        lower = [float(f - beta * (g @ kept.inverse() @ g).sqrt()) for f, g in pairs]
        means, widths = fast.rule.bounds(log.contexts[t - 1 : t])
        np.testing.assert_allclose((means - beta * widths[..., 0])[0], lower, atol=1e-9)
        assert fast.act(log.contexts[t - 1 : t])[0] == np.argmax(lower) or t == 1

        arm = log.arms[t - 1]
        covariances += torch.outer(pairs[arm][1], pairs[arm][1])
        drift = sum(((w - w0.detach()) ** 2).sum() for w, w0 in zip(weights, initial, strict=True))
        loss = (plain.net(x[arm])[0] - log.rewards[t - 1]) ** 2 / 2 + m * lam / 2 * drift
        for w, step in zip(weights, torch.autograd.grad(loss, weights), strict=True):
            w.data -= iota / t**0.5 * step
        fast.learn(log[t - 1 : t])


def test_the_slides_steps_are_the_same_a_record_at_a_time_and_all_at_once():
    bandit, words = table(120, arms=5), "algo=neuralcb protocol=paper algo.dtype=float64"
    log, words = log_of(bandit, 0.5), f"{words} algo.lam=0.05 algo.beta=0.7"
    singly = policy(words, problem_of(bandit), mode="offline")
    for t in range(len(log)):
        singly.learn(log[t : t + 1])
    together = taught(words, bandit, log)
    for one, other in zip(
        *(each.rule.bounds(log.contexts) for each in (singly, together)), strict=True
    ):
        np.testing.assert_allclose(one, other, atol=1e-10)


def test_the_theorems_beta_has_the_slides_value():
    words = "algo=neuralcb protocol=paper algo.beta=theorem algo.lam=0.01 algo.eta=0.001"
    learner = taught(words, table(100), log_of(table(100), 1))
    assert learner.rule.betas[0] == pytest.approx((2**0.5 + 100) / 10 * (0.01 + 100 * 3) ** 0.5)


def lucky_log():
    """Arm 0 pays 0.6. Arm 1 pays 0.3, but was seen six times, and each time noise gave it 1.2."""
    rng = np.random.default_rng(0)
    contexts = rng.standard_normal((2000, 2)).astype(np.float32)
    arms = np.isin(np.arange(2000), [5, 30, 60, 90, 150, 200]).astype(int)
    rewards = np.where(arms == 1, 1.2, 0.6 + 0.3 * rng.standard_normal(2000))
    return Records(contexts, arms, rewards, np.where(arms == 1, 0.003, 0.997))


@pytest.mark.parametrize("algo", PESSIMISTS)
def test_pessimism_avoids_the_lucky_arm_that_greedy_picks(algo):
    log, shares = lucky_log(), []
    for beta in ("algo.beta=0", ""):
        learner = policy(f"algo={algo} {beta}", Problem(2, 2, len(log)), mode="offline")
        learner.learn(log)
        shares.append(learner.act(log.contexts).mean())
    assert shares[0] > 0.5
    assert shares[1] < 0.05


@pytest.mark.parametrize("epsilon", [0.1, 1.0])
def test_the_default_beta_is_no_worse_than_greedy_and_a_fixed_one_can_be_ruinous(epsilon):
    bandit = table(6000, arms=5)
    log, lost = log_of(bandit, epsilon, 4000), {}
    for words in ("algo=neuralcb", "algo=neural_greedy", "algo=neuralcb algo.beta=1000"):
        lost[words] = bandit.regrets(
            taught(words, bandit, log).act(bandit.contexts[4000:]), 4000
        ).mean()
    assert lost["algo=neuralcb"] < lost["algo=neural_greedy"] + 0.02  # 0.01, and the noise
    assert lost["algo=neuralcb algo.beta=1000"] > lost["algo=neural_greedy"] + 0.1


@pytest.mark.parametrize("algo", PESSIMISTS)
def test_training_does_not_see_the_propensities(algo):
    bandit = table()
    log = log_of(bandit, 0.5)
    other = dataclasses.replace(log, propensities=np.full(len(log), 0.123))
    first, second = (taught(f"algo={algo}", bandit, each) for each in (log, other))
    np.testing.assert_array_equal(
        first.rule.bounds(log.contexts)[0], second.rule.bounds(log.contexts)[0]
    )


@pytest.mark.parametrize("world", [table, synthetic])
@pytest.mark.parametrize("protocol", ["paper", "tuned"])
@pytest.mark.parametrize("algo", [*PESSIMISTS, "neural_greedy", "cloning"])
def test_every_learner_beats_chance(algo, protocol, world):
    bandit = world(2500)
    log = log_of(bandit, 0.3 if algo == "cloning" else 1.0, 2000)
    arms = taught(f"algo={algo} protocol={protocol}", bandit, log).act(bandit.contexts[2000:])
    chance = np.mean([bandit.regrets(np.full(500, arm), 2000) for arm in range(3)])
    if algo == "lin_lcb" and world is synthetic:  # the cosine is even, so no line fits it
        assert arms.shape == (500,)
    else:
        share = 0.9 if protocol == "paper" else 0.75  # one SGD step a record learns slowly
        assert bandit.regrets(arms, 2000).mean() < share * chance


def test_on_a_log_without_failures_the_default_keeps_to_the_logged_arms():
    bandit = table(3000)
    arms = taught("algo=neuralcb", bandit, log_of(bandit, 0.0)).act(bandit.contexts)
    assert bandit.regrets(arms).mean() < 0.3  # greedy loses 0.45


def test_cloning_ignores_the_rewards():
    bandit = table()
    log = log_of(bandit, 0.3)
    flipped = dataclasses.replace(log, rewards=1 - log.rewards)
    first, second = (taught("algo=cloning", bandit, each) for each in (log, flipped))
    np.testing.assert_array_equal(first.act(log.contexts), second.act(log.contexts))


@pytest.mark.parametrize("algo", ["neuralcb", "neural_greedy"])
@pytest.mark.parametrize("unit", [1, 30, 1e6])
def test_the_slides_default_step_learns_from_rewards_of_any_size(algo, unit):
    bandit = synthetic(2500)
    log = log_of(bandit, 1.0, 2000)
    log = dataclasses.replace(log, rewards=unit * log.rewards)
    arms = taught(f"algo={algo} protocol=paper", bandit, log).act(bandit.contexts[2000:])
    chance = bandit.regrets(np.zeros(500, int), 2000).mean()
    assert bandit.regrets(arms, 2000).mean() < 0.5 * chance


def test_a_step_size_that_diverges_is_named():
    with pytest.raises(BenchError, match=r"diverged.*algo\.eta"):
        taught("algo=neuralcb protocol=paper algo.eta=100", table(), log_of(table(), 1))
