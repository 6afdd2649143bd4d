"""Every built-in algorithm may be asked and taught in any order, for as long as one likes."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest
import torch

from bandit_bench.config.files import read_yaml
from bandit_bench.errors import BenchError
from bandit_bench.parts import Pessimist, Problem, Records
from tests.problems import (
    LINEAR,
    NEURAL,
    OFFLINE,
    library,
    log_of,
    policy,
    problem_of,
    settings,
    small,
    synthetic,
    table,
)

FILES = {name: read_yaml(path) for name, path in library().files("algo").items()}
EVERY = [
    (mode, algo, protocol)
    for mode in ("online", "offline")
    for algo in FILES
    if mode in FILES[algo] and algo != "vw"  # which is not made of parts
    for protocol in ("paper", "tuned")
    if protocol == "tuned" or algo in LINEAR + NEURAL + OFFLINE
]


@pytest.fixture(params=EVERY, ids="-".join)
def algorithm(request):
    return request.param


@pytest.fixture(params=[table, synthetic])
def bandit(request):
    return request.param(160)


@pytest.fixture
def make(algorithm, bandit):
    mode, algo, protocol = algorithm
    words = small(algo, protocol) if mode == "online" else f"algo={algo} protocol={protocol}"
    if mode == "offline" and settings(words, mode).algo.has_network:
        words += " algo.m=12 algo.k=10 algo.dtype=float64"
    problem = problem_of(bandit)
    return lambda **changes: policy(words, dataclasses.replace(problem, **changes), mode=mode)


def played(policy, bandit, rounds):
    """Offline policies are taught twenty rounds at a time, since each lesson costs a training."""
    arms, log = [], log_of(bandit, 1.0)
    for t in rounds:
        arms.append(policy.select(bandit.contexts[t]))
        if not isinstance(policy, Pessimist):
            policy.update(bandit.contexts[t], arms[-1], bandit.pull(t, arms[-1]))
        elif t % 20 == 19:
            policy.learn(log[t - 19 : t + 1])
    return arms


def test_asking_changes_no_model_and_each_context_gets_its_own_answer(make, bandit, algorithm):
    asked, contexts = make(), bandit.contexts
    asked.learn(log_of(bandit, 1.0, 100))
    before, chances = asked.scores(contexts), asked.probabilities(contexts[:20])
    arms = [asked.select(context) for context in contexts]
    asked.act(contexts)
    np.testing.assert_allclose([asked.scores(context) for context in contexts], before, atol=1e-5)
    np.testing.assert_allclose(asked.probabilities(contexts[:20]), chances, atol=1e-3)
    assert (chances[np.arange(20), arms[:20]] > 0).mean() > 0.9
    blind = {"uniform", "context_free"} & {*algorithm}
    assert "tree" in algorithm[1] or len(np.unique(before, axis=0)) == (
        1 if blind else len(contexts)
    )


def test_scores_and_chances_leave_the_rest_of_the_run_as_it_was(make, bandit):
    asked, left_alone = make(), make()
    for start in range(0, 160, 40):
        asked.probabilities(bandit.contexts[-3:])
        asked.scores(bandit.contexts[-3:])
        rounds = range(start, start + 40)
        assert played(asked, bandit, rounds) == played(left_alone, bandit, rounds)


def test_it_learns_from_others_rounds_singly_in_batches_or_out_of_order(make, bandit, algorithm):
    log, (together, shuffled, singly) = log_of(bandit, 1.0, 130), (make() for _ in range(3))
    untaught = together.scores(bandit.contexts)
    together.learn(log)
    scores = together.scores(bandit.contexts)
    assert "uniform" in algorithm or not np.allclose(scores, untaught, atol=1e-3)
    shuffled.learn(log[np.random.default_rng(0).permutation(len(log))])
    np.testing.assert_array_equal(shuffled.scores(bandit.contexts), scores)

    online = algorithm[0] == "online"  # an offline policy trains after each call
    for t in range(len(log) if online else 5):
        singly.scores(bandit.contexts[t + 9])  # its reward comes nine rounds late
        singly.update(log.contexts[t], log.arms[t], log.rewards[t])
    if online:
        np.testing.assert_allclose(singly.scores(bandit.contexts), scores, atol=1e-8)
    else:
        assert not np.allclose(singly.scores(bandit.contexts), untaught, atol=1e-3)


def test_first_pulls_spread_over_the_offered_arms_before_any_reward(make, bandit):
    fresh, offered = make(), np.array([True, False, True])
    counts = np.bincount([fresh.select(bandit.contexts[0], offered) for _ in range(100)])
    assert counts[1] == 0
    assert 30 < counts[0] < 70


def test_it_keeps_to_the_offered_arms_and_its_chances_add_up(make, bandit):
    trained, rng = make(), np.random.default_rng(0)
    offered = rng.permuted(np.tile([True, True, False], (160, 1)), axis=1)
    log = log_of(bandit, 1.0)
    allowed = offered[np.arange(160), log.arms]
    trained.learn(dataclasses.replace(log, offered=offered)[allowed])
    assert offered[np.arange(160), trained.act(bandit.contexts, offered)].all()
    chances = trained.probabilities(bandit.contexts[:30], offered[:30])
    assert not chances[~offered[:30]].any()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    with pytest.raises(BenchError, match="must be an offered one"):
        trained.learn(dataclasses.replace(log, offered=offered))


def test_it_plays_past_its_horizon_as_if_it_had_known(make, bandit):
    assert played(make(rounds=30), bandit, range(160)) == played(make(), bandit, range(160))


def assert_copies_go_on_alike(original, bandit):
    played(original, bandit, range(80))
    original.select(next(original.preview(bandit.contexts[80:])))
    copies = [copy.deepcopy(original), pickle.loads(pickle.dumps(original))]
    arms = played(original, bandit, range(80, 160))
    for twin in copies:
        assert played(twin, bandit, range(80, 160)) == arms
        np.testing.assert_array_equal(*(each.scores(bandit.contexts) for each in (twin, original)))


def test_a_copy_and_a_pickle_go_on_exactly_as_the_original(make, bandit):
    assert_copies_go_on_alike(make(), bandit)


def trunk(features):
    return torch.nn.Sequential(torch.nn.Linear(features, 8), torch.nn.Dropout(), torch.nn.Tanh())


@pytest.mark.parametrize(
    "words",
    [
        f"algo.trunk={__name__}.trunk",
        "device=cpu:0",
        "algo.k=260 algo.H=40",
        "algo=neural_ucb algo.covariance=full algo.m=4 algo.k=4",
        "protocol=paper device=cpu:0 algo.H=30 algo.start=0 algo.steps=5",
    ],
)
def test_copies_go_on_alike_under_other_settings(words):
    assert_copies_go_on_alike(policy(words, problem_of(table(160))), table(160))


def test_a_previewed_context_may_be_learned_any_number_of_times():
    bandit = table()
    previewed, plain = (policy("algo=linucb", problem_of(bandit)) for _ in range(2))
    context = next(previewed.preview(bandit.contexts))
    for t in range(200):
        previewed.update(context, t % 3, t % 2)
        plain.update(bandit.contexts[0], t % 3, t % 2)
    np.testing.assert_allclose(previewed.scores(bandit.contexts), plain.scores(bandit.contexts))


def test_an_array_that_is_refilled_is_not_taken_for_the_last_context():
    bandit, buffer = table(), np.zeros(5)
    trained = policy("algo=linucb", problem_of(bandit))
    trained.learn(log_of(bandit, 1.0))
    arms = []
    for buffer[:] in bandit.contexts:
        arms.append(trained.select(buffer))
    np.testing.assert_array_equal(arms, trained.act(bandit.contexts))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda p: p.update(np.zeros(5), 3, 1.0), "from 0 to 2"),
        (lambda p: p.update(np.zeros(5), -1, 1.0), "from 0 to 2"),
        (lambda p: p.update(np.zeros(5), 0, np.nan), "finite"),
        (lambda p: p.update(np.zeros(4), 0, 1.0), r"shape \(5,\)"),
        (lambda p: p.select(np.zeros(5), [False] * 3), "at least one"),
        (lambda p: p.select(np.zeros(5), [0, 2]), "3 booleans"),
    ],
)
@pytest.mark.parametrize(("algo", "mode"), [("linucb", "online"), ("lin_lcb", "offline")])
def test_a_bad_round_is_refused_and_nothing_is_learned(algo, mode, misuse, message):
    fresh = policy(f"algo={algo}", problem_of(table()), mode=mode)
    with pytest.raises(BenchError, match=message):
        misuse(fresh)
    assert fresh.t == 0


def test_lists_and_truth_values_serve_as_arrays_and_arms():
    loose, strict = (policy("algo=linucb", Problem(2, 2, 9)) for _ in range(2))
    loose.update([1.0, 2], True, 1)
    loose.learn(Records([[3.0, 4]], [0], [1]))
    strict.learn(Records(np.array([[1.0, 2], [3, 4]]), np.array([1, 0]), np.ones(2)))
    np.testing.assert_allclose(loose.scores([1, 1]), strict.scores(np.ones(2)))
