"""A policy's arms may depend on nothing but the contexts and the rewards of those arms."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from bandit_bench.data import load
from bandit_bench.execution.jobs import JobMaker
from bandit_bench.execution.runs import perform, streams
from bandit_bench.worlds.labelled import TableBandit
from bandit_bench.worlds.tables import TableWorld
from tests.problems import LINEAR, NEURAL, ONLINE, arms_of, settings, small, table

EVERY = [small(algo, protocol) for algo in LINEAR + NEURAL for protocol in ("paper", "tuned")]
EVERY += [small(algo) for algo in ONLINE[2:] if algo not in LINEAR + NEURAL]
ROWS, ROUNDS = 300, 200
BANDIT = table(ROWS)
ORDER = streams(0)[0].permutation(ROWS)  # the file's rows, as seed 0 plays them


def arms_on_file(words, labels):
    """Through the reader, the encoder and the loop that a command uses."""
    frame = pd.DataFrame(BANDIT.contexts).add_prefix("x").assign(colour=["red", "blue"] * 150)
    frame.assign(y=np.array(["a", "b", "c"])[labels]).to_parquet("t.parquet")
    asked = settings(f"{words} data=file data.path=t.parquet data.label=y rounds={ROUNDS}")
    return perform(JobMaker({}).job(asked).settings, 0)[1][1]["arm"]


def ignores_hidden_labels(words):
    """Each label that no reward gave away is changed, to another that no reward rules out."""
    arms, labels = arms_on_file(words, BANDIT.best), (BANDIT.best + 1) % 3
    true = BANDIT.best[ORDER[:ROUNDS]]
    labels[ORDER[:ROUNDS]] = np.where(arms == true, true, 3 - arms - true)
    return np.array_equal(arms_on_file(words, labels), arms)


@pytest.mark.parametrize("words", EVERY)
def test_labels_that_no_reward_revealed_change_no_decision(words):
    assert ignores_hidden_labels(words)


def label_among_the_columns(monkeypatch):
    infer = load.infer
    labelled = lambda frame, *rest: infer(frame.assign(y=pd.read_parquet("t.parquet").y), *rest)  # noqa: E731
    monkeypatch.setattr(load, "infer", labelled)


def encoder_fitted_on_one_class(monkeypatch):
    def encoded(world, encoding, honest=TableWorld.encoded):
        whole, rows = world.table, np.flatnonzero(world.table.labels == 0)
        world.table = dataclasses.replace(whole, columns=whole.columns.take(rows))
        fitted = honest(world, encoding)
        fitted.table = whole
        return fitted

    monkeypatch.setattr(TableWorld, "encoded", encoded)


def reward_that_hints_at_the_label(monkeypatch):
    pull = TableBandit.pull
    monkeypatch.setattr(TableBandit, "pull", lambda b, t, arm: pull(b, t, arm) + b.best[t] / 5)


@pytest.mark.parametrize(
    "plant", [label_among_the_columns, encoder_fitted_on_one_class, reward_that_hints_at_the_label]
)
def test_a_planted_leak_is_caught(plant, monkeypatch):
    plant(monkeypatch)
    assert not ignores_hidden_labels(small("neural_linucb"))


@pytest.mark.parametrize("words", EVERY)
def test_later_rewards_change_no_earlier_decision(words):
    labels = BANDIT.best.copy()
    labels[ORDER[110:]] = (labels[ORDER[110:]] + 1) % 3
    arms, changed = arms_on_file(words, BANDIT.best), arms_on_file(words, labels)
    np.testing.assert_array_equal(changed[:111], arms[:111])
    assert (changed[111:] != arms[111:]).any()


@pytest.mark.parametrize("algo", ["neural_linucb", "linucb", "neural_ucb"])
def test_with_shuffled_labels_no_policy_beats_the_best_single_arm(algo):
    real = table(3000)
    labels = np.random.default_rng(1).permutation(real.best)
    mistakes = (arms_of(f"algo={algo}", TableBandit(real.contexts, labels, 3)) != labels).sum()
    assert mistakes > 3000 - np.bincount(labels).max() - 2 * np.sqrt(3000 / 4)
