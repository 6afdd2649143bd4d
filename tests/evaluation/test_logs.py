import numpy as np
import pytest

from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.splits import sizes
from bandit_bench.worlds.tables import TableWorld
from tests.problems import table


@pytest.mark.parametrize(("epsilon", "best_share"), [(0.1, 0.925), (1.0, 0.25)])
def test_a_log_has_its_behaviours_propensities_and_coverage(epsilon, best_share):
    bandit = table(20_000, arms=4)
    log, coverage = Behaviour(epsilon=epsilon).log(bandit, 20_000, np.random.default_rng(0))
    assert log.rewards.mean() == pytest.approx(best_share, abs=0.01)
    assert coverage.min() == pytest.approx(best_share)
    assert np.mean((log.arms == 2) / log.propensities) == pytest.approx(1, abs=0.1)


def test_an_adaptive_log_strays_only_to_the_arm_that_is_offered(monkeypatch):
    bandit = table(1000)
    monkeypatch.setattr("bandit_bench.algorithms.linucb.LinUCB.select", lambda *_: 2)
    adaptive, rng = Behaviour(epsilon=0.1, lam=1, alpha=1), np.random.default_rng(0)
    log, coverage = adaptive.log(bandit, 1000, rng, bandit.contexts)
    assert set(log.arms[log.rewards == 0]) == {2}
    assert set(log.propensities.round(6)) == {0.1, 0.9, 1.0}
    assert coverage.min() == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [(58_000, (15_000, 10_000)), (19_020, (15_000, 4020)), (8124, (6499, 1625))],
)
def test_a_table_is_split_so_that_test_rows_are_not_in_the_log(rows, expected, monkeypatch):
    monkeypatch.setattr(TableWorld, "rows", lambda _: rows)
    assert sizes(TableWorld(), 15_000) == expected
