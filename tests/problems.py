"""Small problems, and policies made from the real configs, for the tests to share."""

import functools

import numpy as np

from bandit_bench.config.library import Library
from bandit_bench.config.overrides import expand, parse
from bandit_bench.config.resolve import resolve
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.online import play
from bandit_bench.interface import Problem
from bandit_bench.worlds.synthetic import Cosine
from bandit_bench.worlds.tables import TableBandit

LINEAR = ["linucb", "lin_ts"]
NEURAL = ["neural_linucb", "neural_linear", "neural_ucb", "neural_ts", "neural_greedy", "squarecb"]
library = functools.cache(Library)


def settings(words, mode="online"):
    (choices,) = expand(parse(words.split(), multirun=False))
    return resolve(library(), mode, choices)


def small(algo, protocol="tuned"):
    """Settings under which a few hundred rounds hold several epochs with training."""
    words = f"algo={algo} protocol={protocol}"
    if algo in NEURAL:
        words += " algo.m=12 algo.k=10 algo.dtype=float64"
        if protocol != "tuned":
            words += " algo.H=30 algo.start=50 algo.steps=15 algo.eta=3e-4"
    return words


def table(rounds=200, arms=3, features=5, seed=0):
    """Unit rows whose class is a nonlinear function of them."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rounds, features)).astype(np.float32)
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    labels = np.sin(2 * x @ rng.standard_normal((features, arms))).argmax(axis=1)
    return TableBandit(x, labels, arms)


def synthetic(rounds=200, arms=3, features=5, seed=0):
    return Cosine(arms=arms, features=features).draw(rounds, np.random.default_rng(seed))


def problem_of(bandit):
    contexts = bandit.contexts
    return Problem(bandit.arms, contexts.shape[-1], len(contexts), contexts.ndim == 3)


def policy(words, problem, seed=0, mode="online"):
    return settings(words, mode).algo.make(problem, np.random.default_rng(seed))


def arms_of(words, bandit, lookahead=True, seed=0):
    return play(policy(words, problem_of(bandit), seed), bandit, lookahead)[1]["arm"]


def log_of(bandit, epsilon, length=None):
    rng = np.random.default_rng(0)
    return Behaviour(epsilon=epsilon).log(bandit, length or len(bandit.contexts), rng)[0]


def taught(words, bandit, log):
    learner = policy(words, problem_of(bandit), mode="offline")
    learner.learn(log)
    return learner


def means_learned(words, device):
    """An offline learner's predictions in float64, after one fixed log."""
    bandit = table()
    log = log_of(bandit, 0.5)
    learner = taught(f"{words} algo.dtype=float64 device={device}", bandit, log)
    return learner.model.predict(log.contexts)
