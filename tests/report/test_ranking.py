import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bandit_bench.config.files import read_yaml
from bandit_bench.execution import store
from bandit_bench.report import diagrams, ranking
from bandit_bench.report.groups import arrange
from bandit_bench.studies import leaderboard
from tests.runs import made_up

LUCK = np.array([0, 3, -2, 1, -2]) / 100


def contest(means, seconds=None, names=None, **config):
    """`means` has each algorithm's regret on each problem, or None where it did not play."""
    return [
        made_up(
            algo,
            seed,
            [mean + np.roll(LUCK, place)[seed]],
            measures={"seconds": (seconds or {}).get(algo, 1.0)},
            data={"name": names[index] if names else f"t{index}"},
            **{"protocol": "tuned"} | config,
        ).thinned()
        for place, (algo, own) in enumerate(means.items())
        for index, mean in enumerate(own)
        for seed in range(5 * (mean is not None))
    ]


def grid_of(*args, **options):
    return ranking.grid(arrange(contest(*args, **options)))


def test_ranks_wins_and_relative_regret_match_a_count_by_hand():
    grid = grid_of(
        {"a": [10, 10, 10, 40], "b": [20, 10.001, 40, 10], "c": [30, 30, 30, 30]}, {"a": 5, "b": 9}
    )
    table = ranking.table(grid).set_index("algorithm")
    assert table["mean rank"].to_dict() == {"a": "1.50", "b": "2.00", "c": "2.50"}
    assert table.loc["a", ["best on", "wins", "ties", "losses"]].tolist() == [3, 5, 1, 2]
    assert grid.pairs.set_index(["first", "second"]).loc[("a", "b")].tolist()[:4] == [2, 1, 1, 3]
    assert grid.relative.tolist() == pytest.approx([4**0.25, 8**0.25, 3], rel=1e-4)
    assert grid.frontier.tolist() == ["c", "a"]


def test_the_critical_difference_is_the_one_in_demsars_paper():
    """Four algorithms on fourteen problems: 2.569·√(4·5 / (6·14))."""
    grid = grid_of({algo: [10 + place] * 14 for place, algo in enumerate("abcd")})
    assert grid.critical_difference == pytest.approx(1.2535, abs=1e-3)
    assert grid.friedman == pytest.approx(4.0e-9, rel=0.05)  # χ² = 42, on 3 degrees of freedom
    (axes,) = diagrams.critical_differences({"": grid}).axes
    bars = [line.get_xdata().round().tolist() for line in axes.lines if len(line.get_xdata()) == 2]
    assert bars == [[1, 2], [2, 3], [3, 4]]


def test_among_many_equal_algorithms_hardly_any_is_said_to_win():
    rng = np.random.default_rng(0)
    runs = [
        made_up(algo, seed, [100 + rng.normal()], data={"name": f"t{index}"}).thinned()
        for algo in "abcdefgh"
        for index in range(12)
        for seed in range(5)
    ]
    pairs = ranking.grid(arrange(runs)).pairs  # uncorrected, about 17 of the 336 would be
    assert pairs.wins.sum() + pairs.losses.sum() <= 3
    assert pairs["p across problems"].min() > 0.05


def test_only_problems_that_all_played_are_ranked_and_a_users_algorithm_is_never_left_out():
    ours = {"a": [1] * 6, "b": [2] * 6, "c": [3, 3, None, None, None, None]}
    grid = grid_of(ours)
    assert (grid.groups.shape, grid.left_out) == ((6, 2), ["c"])
    mine = contest({"mine": [1.5, 1.5]}, changed={"_target_": "my.Mine"})
    assert ranking.grid(arrange(contest(ours) + mine)).ranks.index.tolist() == [
        "a",
        "mine",
        "b",
        "c",
    ]


def test_a_user_runs_only_their_own_algorithm_and_is_ranked_among_the_published(bench, monkeypatch):
    Path("own.py").write_text(
        "from bandit_bench.algorithms.linucb import LinUCB\nclass Own(LinUCB): ..."
    )
    same = "reproduce leaderboard data=statlog,magic rounds=200 seeds=2 jobs=1"
    bench(f"{same} algo=uniform,lin_ts out=ours")
    runs = store.read_folder(Path("ours"))[0]
    Path("published").mkdir()  # from another copy of the tables, as OpenML's may be
    copies = [dataclasses.replace(r, header=dataclasses.replace(r.header, table="x")) for r in runs]
    Path("published", store.DIGEST).write_bytes(store.digest(copies))
    monkeypatch.setattr(leaderboard, "PUBLISHED", Path("published"))
    bench(f"{same} algo._target_=own.Own out=mine")
    assert set(pd.read_csv("mine/summary.csv").algo) == {"Own"}
    table = pd.read_csv("mine/ranking.csv")
    assert (set(table.algorithm[:2]), table.algorithm[2]) == ({"Own", "LinTS"}, "Uniform")
    assert Path("mine/ranking.png").exists()


def test_the_leaderboards_halves_are_ranked_apart(bench, tmp_path):
    names = ["statlog", "yeast", "kropt", "sick"]
    for run in contest({"a": [1, 1, 2, 2], "b": [2, 2, 1, 1]}, names=names):
        run.header.about["experiment"] = "leaderboard"
        Path(f"{id(run)}{run.header.file_name}").write_bytes(store.digest([run]))
    bench("report . --to o")
    table = pd.read_csv("o/ranking.csv").groupby("problems").algorithm.agg("".join)
    assert table.to_dict() == {"all tables": "ab", "tuning half": "ab", "untouched half": "ba"}


def test_the_leaderboard_has_36_tables_and_every_online_algorithm(root):
    experiment = read_yaml(root / "configs" / "experiment" / "leaderboard.yaml")
    tables = [name for sweep in experiment["sweeps"] for name in sweep["run"][5:].split(",")]
    assert (len(set(tables)), tuple(tables[:18])) == (36, leaderboard.TUNING_HALF)
    online = {f.stem for f in root.glob("configs/algo/*.yaml") if "online" in read_yaml(f)}
    assert set(experiment["settings"].partition("algo=")[2].split(",")) == online
