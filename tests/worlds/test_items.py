import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bandit_bench.algorithms.lin_ts import LinTS
from bandit_bench.algorithms.linucb import LinUCB
from bandit_bench.errors import BenchError
from bandit_bench.execution.runs import perform
from bandit_bench.interface import Problem, Records
from tests.problems import NEURAL, OFFLINE, ONLINE, opened, played, policy, small, spied

WORDS = "data=rewards data.rewards=item*"


def catalogue(arms, rows, features=3):
    """A reward is the product of the user's tastes and the item's traits."""
    rng = np.random.default_rng(0)
    tastes, traits = rng.normal(size=(rows, features)), rng.normal(size=(arms, features))
    names = [f"item{arm}" for arm in range(arms)]
    rewards = pd.DataFrame(tastes @ traits.T, columns=names)
    table = pd.DataFrame(tastes).add_prefix("taste").join(rewards)
    return table, pd.DataFrame(traits, pd.Index(names, name="name")).add_prefix("trait")


TEXTBOOK = {"alpha": 2, "lam": 1, "rescale": False}


def random_records(problem, count=60):
    rng = np.random.default_rng(1)
    contexts = rng.normal(size=(count, problem.features))
    return Records(contexts, rng.integers(problem.arms - 1, size=count), rng.normal(size=count))


@pytest.mark.parametrize("window", [None, 25])
@pytest.mark.parametrize(("arms", "traits"), [(7, 2), (3, 5)])
def test_a_linear_model_is_ridge_regression_on_the_products(arms, traits, window):
    items = np.random.default_rng(0).normal(size=(arms, traits))
    problem = Problem(arms, 4, 60, items=items)
    records, learner = random_records(problem), LinUCB(problem, 0, window=window, **TEXTBOOK)
    learner.learn(records[:30])
    for context, arm, reward in zip(
        learner.preview(records.contexts[30:]), records.arms[30:], records.rewards[30:], strict=True
    ):
        learner.update(context, arm, reward)

    def phi(context, arm):
        return np.kron([*context, 1], [*items[arm], 1])

    kept = records[-(window or 60) :]
    past = np.array([*map(phi, kept.contexts, kept.arms, strict=True)])
    inverse = np.linalg.inv(past.T @ past + np.eye(past.shape[1]))
    asked = np.array([phi(np.ones(4), arm) for arm in range(arms)])  # the last was never pulled
    widths = np.sqrt(np.diag(asked @ inverse @ asked.T))
    expected = asked @ inverse @ past.T @ kept.rewards + 2 * widths
    np.testing.assert_allclose(learner.scores(np.ones(4)), expected, atol=1e-9)
    np.testing.assert_allclose(learner.model.assess(np.ones((1, 4)))[1][0], widths**2, atol=1e-9)


@pytest.mark.parametrize("per_arm", [False, True])
def test_thompson_samples_of_many_arms_move_together_as_one_theta_does(per_arm):
    items = np.random.default_rng(0).normal(size=(80, 2))
    problem = Problem(80, 2, 9, True) if per_arm else Problem(80, 1, 9, items=items)
    learner, context = LinTS(problem, 0, intercept=False), items if per_arm else np.ones(1)
    phi = items if per_arm else np.pad(items, [(0, 0), (0, 1)], constant_values=1)
    for arm in range(5):
        learner.update(context, arm, 1.0)
    estimate = learner.model.estimate(context)
    samples = estimate.width * estimate.draws(np.random.default_rng(0), (40_000,))
    covariance = phi @ np.linalg.inv(phi[:5].T @ phi[:5] + np.eye(phi.shape[1])) @ phi.T
    np.testing.assert_allclose(np.cov(samples.T), covariance, atol=0.03 * covariance.max())


@pytest.mark.parametrize("protocol", ["tuned", "paper"])
@pytest.mark.parametrize("algo", NEURAL)
def test_a_network_sees_an_item_as_it_would_an_arms_own_context(algo, protocol):
    with_items = Problem(5, 3, 80, items=np.random.default_rng(0).normal(size=(5, 2)) / 3)
    records, scores = random_records(with_items, 80), []
    for problem in (with_items, Problem(5, 5, 80, per_arm=True)):
        contexts = records.contexts / 3
        contexts = with_items.of_arms(contexts) if problem.per_arm else contexts
        learner = policy(small(algo, protocol), problem)
        learner.learn(Records(contexts, records.arms, records.rewards))
        scores.append(learner.scores(contexts[:4]))
    np.testing.assert_allclose(*scores, atol=1e-7)


@pytest.mark.parametrize("algo", ONLINE[2:])
def test_items_beat_the_same_online_algorithm_without_them(algo):
    table, items = catalogue(arms=100, rows=500)
    words = f"algo={algo} {WORDS} data.encoding=standard" + " algo.m=32 algo.k=32" * (
        algo in NEURAL
    )
    alone, helped = (played(words, data_frame=table, data_items=x)[0] for x in (None, items))
    assert helped["regret"] < (0.95 if "tree" in algo else 0.7) * alone["regret"]


@pytest.mark.parametrize("algo", OFFLINE)
def test_every_offline_algorithm_learns_from_items(algo):
    table, items = catalogue(arms=30, rows=600)
    words = f"algo={algo} {WORDS} data.encoding=standard behaviour.epsilon=0.8"
    measures, _ = played(words, "offline", data_frame=table, data_items=items)
    assert measures["suboptimality"] < 1.6  # a uniform policy loses 3


@pytest.mark.parametrize("algo", ["linucb", "neural_linucb", "neural_ucb"])
def test_memory_does_not_grow_as_rounds_times_arms_times_features(algo):
    table, items = catalogue(arms=1000, rows=20, features=12)
    words = f"{small(algo)} {WORDS} data.order=resample data.encoding=standard"
    words += " algo.H=50" * (algo in NEURAL)  # blocks grow with the epochs, up to a limit
    peaks = []
    for rounds in (20, 200, 600):  # the first loads the compiled code
        settings = opened(f"{words} rounds={rounds}", data_frame=table, data_items=items)
        tracemalloc.start()
        perform(settings, 0)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 400 * 1000 * 24 * 4 / 5


def test_items_are_matched_by_name_and_prices_are_not_taken_for_row_numbers():
    table, _ = catalogue(arms=6, rows=20)
    rows = [f"Item{arm},{10 * arm},{100 + arm}" for arm in (3, 0, 9, 5, 1, 4, 2)]
    Path("items.csv").write_text(
        "\n".join(["Catalogue,2024,", "name,price,product_id", *rows, "Total,240,"])
    )
    items = spied(f"{WORDS} data.items=items.csv", data_frame=table)[0].problem.items
    np.testing.assert_allclose(items, (np.arange(6)[:, None] - 2.5) / np.arange(6).std(), 1e-6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("name,size\nitem0,1\nitem2,5", "no row for the item 'item1': its first column, 'name'"),
        ("name,size\nitem0,1\nitem1,5\nitem2,2\nitem1,3", "more than one row for the item 'item1'"),
        ("name,size\nitem0,1\nitem1,1\nitem2,1", "no column to learn from"),
    ],
)
def test_a_bad_items_file_is_refused_with_the_cause(rows, message):
    Path("items.csv").write_text(rows)
    with pytest.raises(BenchError, match=message):
        played(f"{WORDS} data.items=items.csv", data_frame=catalogue(3, 20)[0])


def test_runs_with_and_without_items_share_a_panel_that_says_which_had_them(bench):
    table, items = catalogue(arms=10, rows=100)
    table.to_csv("t.csv", index=False)
    items.to_csv("items.csv")
    bench(f"run -m algo=linucb {WORDS} data.path=t.csv data.items=items.csv,null seeds=2 out=o")
    (row,) = pd.read_csv("o/differences.csv").itertuples()
    assert {row.first, row.second} == {"LinUCB items=items.csv (tuned)", "LinUCB (tuned)"}
