from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench.report.curves import curves
from bandit_bench.report.groups import arrange
from tests.runs import made_up


def test_each_round_leads_back_to_its_row_of_the_users_table(customers):
    customers.loc[[0, 5], "outcome"] = None
    same = {"data": customers, "label": "outcome", "seeds": 2, "out": "o", "quiet": True, "jobs": 1}
    runs = bandit_bench.run("algo.alpha=0.1,1", "feedback.delay=2", algo="linucb", **same)
    rounds = bandit_bench.load_rounds("o")
    right = customers.outcome.iloc[rounds.row].to_numpy() == rounds.arm
    assert right.tolist() == (rounds.reward == 1).tolist() == (rounds.regret == 0).tolist()
    assert set(rounds["feedback.delay"]) == {2}
    by_run = rounds.groupby(["alpha", "seed"])
    assert by_run["round"].agg(list).tolist() == [list(range(1, 299))] * 4
    assert by_run.regret.sum().tolist() == runs.regret.tolist()
    assert by_run.seconds.is_monotonic_increasing.all()
    np.testing.assert_allclose(by_run.seconds.last(), runs.seconds, rtol=1e-5)
    np.testing.assert_allclose(runs.regret_percent, 100 * runs.regret / (298 * 2 / 3))


def test_runs_of_format_1_have_rounds_without_rows_or_a_clock(root):
    folder = root / "tests" / "fixtures" / "format-1"
    rounds = bandit_bench.load_rounds(folder)
    assert (len(rounds), rounds.regret.sum()) == (200, 45)
    assert rounds[["row", "seconds"]].isna().all(axis=None)
    percent = bandit_bench.load_results(folder).set_index("algo").regret_percent
    assert percent["linucb"] == pytest.approx(100 * 45 / (200 * 6 / 7))


def test_recent_regret_shows_a_recovery():
    run = made_up("linucb", regrets=[0.0] * 100 + [1.0] * 100 + [0.25] * 100).thinned()
    (line,) = curves(arrange([run]), recent=True).axes[0].lines
    assert np.interp([50, 150, 250], *line.get_data()).tolist() == [0, 1, 0.25]


def test_unlike_worlds_stand_in_one_table_and_titles_say_what_was_changed(bench):
    bench("run -m algo=uniform,linucb data=flat,wheel feedback.delay=3 seeds=1 rounds=999 out=o")
    table = pd.read_csv("o/relative.csv", index_col="data")
    assert table.index.tolist() == ["flat delay=3", "wheel delta=0.95 delay=3"]
    assert table.Uniform.tolist() == pytest.approx([100, 100], abs=15)
    assert not Path("o/recent.png").exists()
