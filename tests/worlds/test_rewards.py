from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench.errors import BenchError
from tests.problems import OFFLINE, ONLINE, played, small, spied

WORDS = "data=rewards data.rewards=[tea,coffee,juice]"


@pytest.fixture
def drinks():
    """Juice is best wherever it is on offer."""
    rng = np.random.default_rng(0)
    hour = rng.uniform(-1, 1, 600).round(3)
    juice = np.where(rng.random(600) < 0.3, 2.5, np.nan)
    return pd.DataFrame({"hour": hour, "tea": hour, "coffee": -hour, "juice": juice})


def test_regret_is_against_the_best_arm_on_offer():
    frame = pd.DataFrame({"x": [0.1, 0.7], "tea": [1, 4], "coffee": [3, None], "juice": [8, 2]})
    spy, steps = spied(f"{WORDS} data.order=file", data_frame=frame)
    assert np.array(spy.offers).tolist() == [[True, True, True], [True, False, True]]
    assert steps["arm"].tolist() == [1, 0]
    assert steps["reward"].tolist() == [3, 4]
    assert steps["regret"].tolist() == [5, 0]
    assert played(WORDS, data_frame=frame)[0]["uniform_regret"] == (8 - 4) + (4 - 3)


def test_the_rewards_are_no_part_of_the_context(drinks):
    first, second = (spied(WORDS, data_frame=f)[0] for f in (drinks, drinks.assign(tea=7.0)))
    np.testing.assert_array_equal(first.contexts, second.contexts)


@pytest.mark.parametrize("algo", ONLINE)
def test_every_online_algorithm_takes_only_arms_on_offer(algo, drinks):
    measures, steps = played(f"{small(algo)} {WORDS}", data_frame=drinks)
    assert np.isfinite(steps["reward"]).all()
    assert algo in ONLINE[:2] or measures["regret"] < 0.7 * measures["uniform_regret"]


def test_vw_does_not_settle_on_a_middling_arm(drinks):
    for seed in range(6):
        measures = played(f"algo=vw {WORDS}", seed=seed, data_frame=drinks)[0]
        assert measures["regret"] < 0.3 * measures["uniform_regret"]


@pytest.mark.parametrize("behaviour", ["near_optimal", "adaptive"])
@pytest.mark.parametrize("algo", OFFLINE)
def test_every_offline_algorithm_takes_only_arms_on_offer(algo, behaviour, drinks):
    words = f"algo={algo} behaviour={behaviour} behaviour.epsilon=0.5 {WORDS}"
    assert played(words, "offline", data_frame=drinks)[0]["suboptimality"] < 0.4


def test_a_file_and_a_frame_give_the_same_run(drinks):
    drinks.to_csv("drinks.csv", index=False, sep=";", decimal=",")
    same = {"algo": "linucb", "seeds": 1, "rewards": ["tea", "coffee", "juice"], "quiet": True}
    by_file = bandit_bench.run("data.path=drinks.csv", **same)
    assert by_file.regret.tolist() == bandit_bench.run(data=drinks, **same).regret.tolist()


def test_a_table_may_hold_nothing_but_rewards():
    Path("t.csv").write_text("tea,coffee,juice\n" + "1,,\n0,2,1\n" * 50)
    measures, _ = played(f"algo=linucb {WORDS} data.path=t.csv")
    assert measures["uniform_regret"] == 50
    assert measures["regret"] < 10


class Unaware:
    def __init__(self, problem, rng):
        pass

    def select(self, context):
        return 0

    def update(self, context, arm, reward):
        pass


class Heedless(Unaware):
    def select(self, context, offered):
        return 2


def test_a_policy_must_heed_the_offers(drinks):
    with pytest.raises(BenchError, match=r"Unaware.select cannot be told"):
        bandit_bench.run(algo=Unaware, data=drinks, rewards=["tea", "juice"], out="runs")
    assert not Path("runs").exists()
    with pytest.raises(BenchError, match=r"Heedless.select returned 2, which is not on offer"):
        played(WORDS, algo__target_=Heedless, data_frame=drinks)
    assert played(WORDS, algo__target_=Unaware, data_frame=drinks.fillna(0))[0]["regret"] > 0


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,tea,cofee,juice\n1,1,2,3\n2,1,2,3", "unknown column for data.rewards: 'coffee'"),
        ("x,tea,coffee,juice\n1,1,2,3\n2,1,good,3", "'coffee' must hold numbers.*row 2 has 'good'"),
        ("x,tea,coffee,juice\n1,1,2,3\n2,,,\n3,1,2,3", "data row 2 has nothing on offer"),
        ("x,tea,coffee,juice\n1,1,2,3\n2,1,inf,3", "'coffee' is infinite in data row 2"),
        ("x,tea,coffee,juice\n1,1,,1\n2,,1,", "every reward that is given is 1"),
        ("x,tea,coffee,juice\n" + "a,1,2,\n" * 9 + "Total,9,18,0", "row 10 holds the totals"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(rows, message):
    Path("t.csv").write_text(rows)
    with pytest.raises(BenchError, match=message):
        played(f"{WORDS} data.path=t.csv")


@pytest.mark.parametrize(
    ("file", "columns", "arms"),
    [("jester", "[joke61,joke62,joke65,joke66,joke68,joke69]", 6), ("yeast_labels", "label_*", 14)],
)
def test_jester_and_the_multi_label_table_run_as_they_are(file, columns, arms, real):
    words = f"data=rewards data.path={real / file}.parquet data.rewards={columns} rounds=2000"
    measures, steps = played(words)
    assert steps["arm"].max() == arms - 1
    assert measures["regret"] < 0.95 * measures["uniform_regret"]
