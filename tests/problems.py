"""Small problems, and policies made from the real configs, for the tests to share."""

import functools

import numpy as np

from bandit_bench.config.library import Library
from bandit_bench.config.overrides import expand, parse
from bandit_bench.config.resolve import resolve
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.online import play
from bandit_bench.execution.jobs import JobMaker
from bandit_bench.execution.runs import perform
from bandit_bench.interface import Problem
from bandit_bench.worlds.labelled import TableBandit
from bandit_bench.worlds.synthetic import Cosine

LINEAR = ["linucb", "lin_ts"]
NEURAL = ["neural_linucb", "neural_linear", "neural_ucb", "neural_ts", "neural_greedy", "squarecb"]
ENSEMBLES = ["bootstrap", "ee_net", "lmc_ts"]
CONTEXTUAL = [*LINEAR, *NEURAL, *ENSEMBLES, "tree_ts", "tree_ucb", "logistic_ts"]
ONLINE = ["uniform", "context_free", *CONTEXTUAL, "vw"]
OFFLINE = ["neuralcb", "neural_lin_lcb", "lin_lcb", "kern_lcb", "neural_greedy", "cloning"]
library = functools.cache(Library)


def settings(words, mode="online"):
    (choices,) = expand(parse(words.split(), multirun=False))
    return resolve(library(), mode, choices)


def small(algo, protocol="tuned"):
    """Settings under which a few hundred rounds hold several epochs with training."""
    words = f"algo={algo} protocol={protocol}"
    if algo in NEURAL + ENSEMBLES:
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


def opened(words="", mode="online", **choices):
    """A job's settings with its data read, as a worker gets them."""
    (typed,) = expand(parse(words.split(), multirun=False))
    extra = {key.replace("_", ".", 1): value for key, value in choices.items()}
    return JobMaker({}).job(resolve(library(), mode, typed | extra)).settings


def played(words="", mode="online", seed=0, **choices):
    """One run's measures and steps, with nothing stored. `data_frame=x` stands for data.frame=x."""
    return perform(opened(words, mode, **choices), seed)[1]


class Spy:
    """Takes the offered arms in turn, and notes all that it is shown."""

    def __init__(self, problem, rng):
        self.problem, self.contexts, self.offers, self.lessons = problem, [], [], []

    def select(self, context, offered=None):
        self.contexts.append(context)
        self.offers.append(offered)
        arms = np.arange(self.problem.arms) if offered is None else np.flatnonzero(offered)
        return arms[len(self.contexts) % len(arms)]

    def update(self, context, arm, reward):
        self.lessons.append((len(self.contexts), context, arm, reward))


def spied(words, **choices):
    spy, (_, steps) = perform(opened(words, algo__target_=Spy, **choices), 0)
    return spy.guarded, steps
