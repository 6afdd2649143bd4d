import re

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench import BenchError
from bandit_bench.evaluation.splits import rows_apart
from bandit_bench.report.curves import curves
from bandit_bench.report.folder import load
from bandit_bench.report.groups import arrange
from tests.problems import opened

LOG = {"action": "shown", "reward": "bought", "propensity": "p", "quiet": True}
WORDS = "data=log data.action=shown data.reward=bought data.propensity=p"
SIMULATED = {"action": "arm", "reward": "reward", "propensity": "p", "quiet": True}


def test_pessimism_does_no_harm_when_clicks_are_rare(simulated):
    logs = [simulated("rare_clicks", seed) for seed in range(1000, 1004)]
    values = [truth(bandit_bench.learn(data=log, **SIMULATED).select) for log, truth in logs]
    assert min(values) > 0.0028  # the log's own
    assert np.mean(values) > 0.0036


def test_an_arm_is_not_taken_where_the_log_never_took_it(simulated):
    for seed in range(1000, 1004):
        log, _ = simulated("restricted_arm", seed)
        arms = bandit_bench.learn(data=log, **SIMULATED).select(log)
        assert not (arms[~log.allowed] == 2).any()
        assert (arms[log.allowed] == 2).mean() > 0.9


@pytest.mark.parametrize("algo", ["neural_greedy", "linucb", "cloning"])
def test_eligible_makes_that_exact_for_any_algorithm(algo, offers):
    log = offers[(offers.shown != "cake") | (offers.city == "Zürich")].drop(columns="p")
    lists = [["tea", "café", *["cake"] * (city == "Zürich")] for city in log.city]
    log = log.drop(columns="city").assign(may=lists)
    policy = bandit_bench.learn(algo=algo, data=log, eligible="may", **LOG | {"propensity": None})
    assert all(arm in may for arm, may in zip(policy.select(log), lists, strict=True))
    assert "cake" in set(policy.select(log))
    assert policy.select(log.iloc[0].to_dict() | {"may": "tea"}) == "tea"
    assert policy.estimates["value"]
    with pytest.raises(BenchError, match="'may'"):
        policy.select(log.drop(columns="may"))
    with pytest.raises(BenchError, match="does not list 'cake', the arm that was taken"):
        bandit_bench.learn(
            data=log.assign(may="tea|café"), eligible="may", **LOG | {"propensity": None}
        )


@pytest.mark.parametrize("cells", [[0, 0.1, 0.1], ["full", "cut", "half"], [None, 5, 10]])
def test_a_column_that_the_action_determines_is_refused_by_name(cells, offers):
    log = offers.assign(
        discount=offers.shown.map(dict(zip(["cake", "café", "tea"], cells, strict=True)))
    )
    log.loc[:5, "discount"] = cells[1]  # a few slips do not hide it
    with pytest.raises(BenchError, match=r"'discount'.*data.items.*data.drop.*data.keep"):
        opened(WORDS, "offline", data_frame=log)
    kept, dropped = (
        opened(f"{WORDS} data.{k}=discount", "offline", data_frame=log) for k in ("keep", "drop")
    )
    assert kept.world.encoder.features > dropped.world.encoder.features


def test_a_rare_flag_is_not_taken_for_such_a_column(offers):
    assert opened(WORDS, "offline", data_frame=offers.assign(vip=offers.index % 200 == 0))


def test_a_users_log_is_used_whole(offers):
    log = pd.concat([offers.assign(age=offers.age + shift / 1e4) for shift in range(9)])
    assert opened(WORDS, "offline", data_frame=log).rounds == 27_000 * 0.7


def test_a_log_needs_no_context_and_costs_are_minimised(offers):
    log = offers[["shown", "p"]].assign(paid=9 + offers.bought + (offers.shown != "tea"))
    policy = bandit_bench.learn(data=log, **LOG | {"reward": None, "cost": "paid"})
    assert policy.select({}) == policy.scores({}).idxmin() == "tea"
    assert policy.select(log[:3]).tolist() == ["tea"] * 3
    assert 9.1 < policy.estimates["value_low"] < 9.25 < policy.estimates["value_high"] < 9.4
    assert policy.estimates["lift_high"] < -0.5


def test_a_split_by_time_holds_out_the_latest_rows(offers):
    world = opened(f"{WORDS} data.time=joined", "offline", data_frame=offers).world
    parts = rows_apart(world, 10**6, np.random.default_rng(0))
    learned, held_out = (offers.joined.iloc[world.table.place_of(rows)] for rows in parts)
    assert learned.is_monotonic_increasing
    assert learned.max() <= held_out.min()
    assert world.table.columns.numbers.shape[1] == 1  # the time is no context
    with pytest.raises(BenchError, match="'city' must hold dates or numbers"):
        opened(f"{WORDS} data.time=city", "offline", data_frame=offers)


def test_copies_stay_on_one_side_and_count_once(offers):
    twice = pd.concat([offers, offers])
    world = opened(WORDS, "offline", data_frame=twice).world
    learned, held_out = rows_apart(world, 10**6, np.random.default_rng(0))
    assert not set(learned % 3000) & set(held_out % 3000)
    once, again = (bandit_bench.evaluate(lambda _: "tea", data=x, **LOG) for x in (offers, twice))
    for name in ("snips_low", "snips_high", "effective_sample_size"):
        assert again[name] == pytest.approx(once[name], rel=0.01)


@pytest.mark.parametrize("columns", [["member"], ["joined"], ["joined", "city"]])
@pytest.mark.parametrize("propensity", ["p", "null"])
def test_rows_that_merely_coincide_count_each(columns, propensity, offers):
    log = offers[[*columns, "shown", "bought", "p"]].sort_values("shown")
    assert (
        opened(f"{WORDS} data.propensity={propensity}", "offline", data_frame=log).world.table.units
        is None
    )


def test_the_value_plot_has_bands_and_the_logs_mean(offers, tmp_path):
    runs = bandit_bench.offline(algo="lin_lcb", data=offers, seeds=1, out=tmp_path, **LOG)
    (axes,) = curves(arrange(load(tmp_path))).axes
    (band,) = axes.collections
    assert runs.value_high[0] in band.get_paths()[0].vertices[:, 1]
    assert axes.lines[-1].get_ydata()[0] == runs.log_mean_reward[0]


def test_on_hillstrom_the_policy_is_no_worse_than_always_sending_the_mens_email(real):
    log = pd.read_parquet(real / "hillstrom.parquet").drop(columns=["conversion", "spend"])
    same = {"action": "treatment", "reward": "visit", "propensity": "p", "quiet": True}
    first, later = log[:32_000].assign(p=1 / 3), log[32_000:].assign(p=1 / 3)
    policy = bandit_bench.learn(data=first, **same)
    table = bandit_bench.evaluate(
        {"ours": policy, "mens": lambda _: "Mens E-Mail"}, data=later, **same
    )
    assert table.tested.tolist() == [32_000, 32_000]
    assert table.lift_low["ours"] > 0
    assert table.value_high["ours"] > table.value["mens"]


def test_the_manuals_example_runs(root, real):
    pd.read_parquet(real / "hillstrom.parquet")[:4000].to_parquet("hillstrom.parquet")
    page = (root / "docs" / "logs.md").read_text("utf-8")
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", page)), names := {})
    assert names["table"].tested.tolist() == [1200, 4000]
    assert names["arm"] in names["policy"].arms


def test_on_an_open_bandit_log_the_interval_is_narrow_or_says_why_not(real):
    words = "data.action=item_id data.reward=click data.propensity=propensity_score"
    path = f"data.path={real}/obd_bts_men.parquet"
    estimates = bandit_bench.learn(*words.split(), path, algo="cloning", quiet=True).estimates
    assert estimates["value_high"] < 0.05 or "seldom took some" in estimates["caveat"]
