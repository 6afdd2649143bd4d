from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench.errors import BenchError
from bandit_bench.execution.runs import perform
from bandit_bench.report.statistics import interval
from tests.problems import ONLINE, opened, played, small, spied

LOG = "data=log data.action=arm data.reward=reward"


def world(rows, rng):
    """Arm 0 pays most where x is low, and arm 2 where it is high."""
    x = rng.uniform(-1, 1, rows)
    return x, 1.0 * (rng.random((rows, 1)) < 0.5 + 0.4 * x[:, None] * [-1, 0, 1])


def log(rows=3000, seed=0, skew=0.0):
    """With a skew, it favours the worst arm, and the more so the more that loses."""
    x, rewards = world(rows, rng := np.random.default_rng(seed))
    chances = 1 / 3 + skew * x[:, None] * [1, 0, -1]
    arms = (chances.cumsum(axis=1)[:, :-1] < rng.random((rows, 1))).sum(axis=1)
    own = np.arange(rows), arms
    return pd.DataFrame({"x": x, "arm": arms, "reward": rewards[own], "p": chances[own]})


@pytest.mark.parametrize("skew", [0, 0.25])
def test_replay_agrees_with_playing_the_same_world_live(skew):
    words = "algo=linucb algo.lam=1 algo.alpha=1 data.encoding=standard rounds=300"
    replayed, live = [], []
    for seed in range(25):
        frame = log(6000, seed, skew)
        replayed.append(played(f"{words} {LOG} data.propensity=p", seed=seed, data_frame=frame)[0])
        x, rewards = world(300, np.random.default_rng(100 + seed))
        table = pd.DataFrame(rewards).add_prefix("r").assign(x=x)
        live.append(played(f"{words} data=rewards data.rewards=r*", data_frame=table)[1]["reward"])
    gap = interval([run["value"] for run in replayed] - np.mean(live, axis=1))
    assert abs(gap.mean) < 1.5 * gap.half < 0.05
    assert sum(run["value_low"] < np.mean(live) < run["value_high"] for run in replayed) >= 21


def test_a_policy_learns_only_the_logged_rewards_of_arms_that_it_took_itself():
    frame = log().drop(columns="p")
    spy, steps = spied(LOG, data_frame=frame)
    used = frame.iloc[steps["row"]]
    assert used.index.is_unique
    assert [lesson[2:] for lesson in spy.lessons] == [*zip(used.arm, used.reward, strict=True)]
    assert all(arm == asked % 3 for asked, _, arm, _ in spy.lessons)


@pytest.mark.parametrize("algo", ONLINE[2:])
def test_every_algorithm_beats_the_log_in_as_many_rounds(algo):
    words = f"{small(algo)} {LOG} data.propensity=p feedback.delay=5"
    measures, _ = played(words, data_frame=log())
    assert measures["records_used"] == 870
    assert measures["value"] > 0.53


def test_only_eligible_arms_are_offered():
    frame = log(6000).query("x > 0 or arm < 2").drop(columns="p")
    with pytest.raises(BenchError, match="not chosen uniformly"):
        played(LOG, data_frame=frame)
    with pytest.raises(BenchError, match="takes arms where the log never does"):
        played(f"algo=uniform {LOG} data.propensity=p", data_frame=frame.assign(p=0.5))
    frame["allowed"] = np.where(frame.x > 0, "0|1|2", "[0, 1]")
    spy, _ = spied(f"{LOG} data.eligible=allowed data.encoding=unit", data_frame=frame)
    assert [offered[2] for offered in spy.offers] == [x[0] > 0 for x in spy.contexts]


@pytest.mark.parametrize(
    ("frame", "words", "message"),
    [
        (log(300), "", "too few records for replay: it would use 59 of 300"),
        (log(), "rounds=50", "too few records.*Raise rounds"),
        (log().assign(reward=np.arange(3000) < 9), "", "too few rewards.*about 2.6 rewards"),
        (log(skew=0.25), "", "not chosen uniformly"),
        (log().query("arm > 0 or index % 2"), "", "not chosen uniformly"),
        (log(), "data.order=resample", "a record must be used only once"),
        (log(), "data.switch=5", "unknown setting"),
    ],
)
def test_a_log_that_cannot_support_a_replay_is_refused(frame, words, message):
    with pytest.raises(BenchError, match=message):
        opened(f"{LOG} {words}", data_frame=frame.drop(columns="p"))


@pytest.mark.parametrize(("name", "lacking"), [("random", "rewards"), ("bts", "records")])
def test_the_open_bandit_samples_are_too_small(name, lacking, real):
    words = "data=log data.action=item_id data.reward=click data.propensity=propensity_score"
    with pytest.raises(BenchError, match=f"too few {lacking}"):
        opened(f"{words} data.path={real}/obd_{name}_men.parquet")


def test_on_hillstrom_linucb_beats_the_log(real):
    words = (
        "algo=linucb data=log data.action=treatment data.reward=visit data.drop=[conversion,spend]"
    )
    measures, _ = perform(opened(f"{words} data.path={real}/hillstrom.parquet"), 0)[1]
    assert measures["value_low"] > measures["log_mean_reward"]


def test_the_report_gives_the_value_its_interval_and_the_records(bench):
    log().to_csv("log.csv", index=False)
    output = bench(f"run algo=linucb {LOG} data.propensity=p data.path=log.csv seeds=2 out=o")
    assert "870 of" in output
    runs = bandit_bench.load_results("o")
    assert ((runs.value_low < runs.value) & (runs.value < runs.value_high)).all()
    assert Path("o/value.png").exists()
