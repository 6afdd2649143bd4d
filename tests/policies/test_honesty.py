import ast

import numpy as np
import pytest

from bandit_bench.envs.bandits import TableBandit
from tests.problems import LINEAR, NEURAL, arms_of, small, table

EVERY = [small(algo, protocol) for algo in LINEAR + NEURAL for protocol in ("paper", "tuned")]


class Tampered(TableBandit):
    """Pays as before for the given pulls, and the opposite for every other."""

    def __init__(self, bandit, pulls):
        super().__init__(bandit.contexts, bandit.best, bandit.arms)
        self.pulls = pulls
        self.best = (bandit.best + 1) % bandit.arms

    def pull(self, t, arm):
        reward = super().pull(t, arm)
        return reward if (t, arm) in self.pulls else 1 - reward


@pytest.mark.parametrize("words", EVERY)
def test_rewards_of_arms_that_were_not_chosen_change_no_decision(words):
    arms = arms_of(words, table())
    np.testing.assert_array_equal(arms_of(words, Tampered(table(), set(enumerate(arms)))), arms)


@pytest.mark.parametrize("words", EVERY)
def test_later_rewards_change_no_earlier_decision(words):
    arms = arms_of(words, table())
    changed = arms_of(words, Tampered(table(), set(enumerate(arms[:110]))))
    np.testing.assert_array_equal(changed[:111], arms[:111])
    assert (changed[111:] != arms[111:]).any()


@pytest.mark.parametrize("algo", ["neural_linucb", "linucb", "neural_ucb"])
def test_with_shuffled_labels_no_policy_beats_the_best_single_arm(algo):
    real = table(3000)
    labels = np.random.default_rng(1).permutation(real.best)
    mistakes = (arms_of(f"algo={algo}", TableBandit(real.contexts, labels, 3)) != labels).sum()
    assert mistakes > 3000 - np.bincount(labels).max() - 2 * np.sqrt(3000 / 4)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("models", "policies envs data runner report store"),
        ("policies", "envs data runner report store"),
        ("envs", "policies models runner report"),
        ("report", "policies models envs data runner config"),
    ],
)
def test_imports_run_one_way(root, folder, forbidden):
    imported = {
        f"{node.module}.{alias.name}".split(".")[1]
        for file in (root / "bandit_bench" / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("bandit_bench")
        for alias in node.names
    }
    assert imported
    assert not imported & set(forbidden.split())
