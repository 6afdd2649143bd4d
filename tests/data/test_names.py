import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench.errors import BenchError
from bandit_bench.worlds.logs import Log

BIG = 23851234567890120


def log_of(arms, rows=120):
    arm = pd.Series(arms).iloc[np.arange(rows) % len(arms)].reset_index(drop=True)
    x = np.random.default_rng(0).normal(size=rows).round(2)
    return pd.DataFrame({"x": x, "arm": arm, "reward": 1 * (arm.index % len(arms) == 0)})


def read(log, form="frame", **settings):
    source = {"frame": log} if form == "frame" else {"path": f"log.{form}"}
    if form != "frame":
        getattr(log, f"to_{form}")(source["path"], index=False)
    return Log(action="arm", reward="reward", **source | settings).read()


@pytest.mark.parametrize("form", ["frame", "csv", "parquet"])
@pytest.mark.parametrize(
    "arms",
    [
        (str(BIG), str(BIG + 1)),
        ("1.1", "1.10", "1.2", "2.0"),
        ("007", "7", "10"),
        ("1000", "1e3"),
        ("10%", "20%", "none"),
        ("$5", "5"),
        ("?", "NA", "a", "nan", "null"),
        ("FALSE", "TRUE"),
        ("m2", "m²"),
    ],
)
def test_different_text_is_a_different_arm(arms, form):
    table = read(log_of(arms), form).table
    assert table.arms == arms
    np.testing.assert_array_equal(table.labels, np.arange(120) % len(arms))


def test_whole_numbers_keep_their_order_in_a_categorical_column():
    assert read(log_of(pd.Categorical(["10", "2"]))).table.arms == ("2", "10")


def test_a_trailing_zero_and_unicodes_forms_are_one_arm():
    assert read(log_of(["10.0", "2", "2.0", "10"]), "csv").table.arms == ("2", "10")
    assert read(log_of(["caf\u00e9", "cafe\u0301", "tea"]), "csv").table.arms == ("café", "tea")


@pytest.mark.parametrize("arms", [("true", "TRUE"), ("buy", "buy."), ("ｂｕｙ", "buy")])
def test_arms_that_look_alike_are_refused(arms):
    with pytest.raises(BenchError, match="differ only in"):
        read(log_of(arms))


def test_long_ids_beside_a_gap_stay_exact_or_are_refused():
    ids = pd.Series([BIG, BIG + 1, None], dtype=object)
    assert read(log_of(ids), "parquet").table.arms == (str(BIG), str(BIG + 1))
    with pytest.raises(BenchError, match="lost their last digits"):
        read(log_of([float(BIG), 1.0]))


@pytest.mark.parametrize(
    ("arms", "form"),
    [(arms, "frame") for arms in (["1", "2"], [BIG + 1, BIG], [True, False], [2.0, 0.5])]
    + [(arms, "csv") for arms in (["1.10", "1.1"], ["007", "7"], [BIG + 1, BIG], [True, False])],
)
def test_select_returns_the_logs_own_values(arms, form):
    log = log_of(arms)
    log.to_csv("log.csv", index=False)
    data = {"frame": log} if form == "frame" else {"path": "log.csv"}
    settings = {"action": "arm", "reward": "reward", "quiet": True}
    chosen = bandit_bench.learn(algo="lin_lcb", data=data, **settings).select(log[:1])
    assert (chosen.tolist(), chosen.dtype) == (arms[:1], log.arm.dtype)


@pytest.mark.parametrize(
    "values",
    [
        ["007", "7", "8"],
        [BIG, BIG + 1, BIG + 2],
        ["none", "unknown", "?"],
        ["caf\u00e9", "cafe\u0301", "1", "1.0", "none"],
        ["1", "2", "more"],
        ["$0 - $100", "$100 - $200", "$200 +"],
    ],
)
def test_categories_are_names_too(values):
    log = log_of(["a", "b"]).assign(c=log_of(values).arm)
    assert read(log, "csv").schema.kinds["c"] == "categorical (3 values)"


def test_blank_rewards_are_refused_if_the_rest_are_all_the_same():
    log = log_of(["a", "b", "c"])
    with pytest.raises(BenchError, match="what a blank means"):
        read(log.assign(reward=log.reward.replace(0, np.nan)), "csv")
    assert len(read(log.assign(reward=log.reward.mask(log.index < 5)), "csv").table) == 115


def test_rewards_may_be_amounts_and_propensities_percentages():
    log = log_of(["a", "b"]).assign(reward=["-$12.50", "$3.00"] * 60, p=["0.5%", "50%"] * 60)
    table = read(log, "csv", propensity="p").table
    assert (list(table.rewards[:2]), list(table.propensities[:2])) == ([-12.5, 3], [0.005, 0.5])
    with pytest.raises(BenchError, match="row 2 has 'maybe'"):
        read(log.assign(reward=["yes", "maybe"] * 60))
