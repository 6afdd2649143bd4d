from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench import BenchError

LOG = {"action": "shown", "reward": "bought", "propensity": "p", "quiet": True}
WORDS = "data.path=log.csv data.action=shown data.reward=bought data.propensity=p"
RULE = """
import numpy as np

def rule(rows):
    assert list(rows) == ["age", "member", "joined", "city"]
    assert rows.member.dtype == bool and rows.joined.dt.year.min() == 2020
    return np.where(rows.member, "cake", np.where(rows.age > 50, "tea", "café"))
"""
exec(RULE, _module := {})
best = _module["rule"]


def evaluate(policy, log, **more):
    return bandit_bench.evaluate(policy, data=log, **LOG | more)


def test_a_rule_gets_its_value_and_its_lift_from_the_whole_log(offers):
    result, agrees = evaluate(best, offers), offers.shown == best(offers.iloc[:, :4])
    assert result["tested"] == 3000
    assert result["ips"] == pytest.approx(3 * (agrees & offers.bought).mean())
    assert result["snips"] == pytest.approx(offers.bought[agrees].mean())
    assert result["lift"] == pytest.approx(result["value"] - offers.bought.mean())
    for name, truth in (("value", 0.7), ("snips", 0.7), ("ips", 0.7), ("lift", 0.4)):
        assert truth - 0.09 < result[f"{name}_low"] < truth < result[f"{name}_high"] < truth + 0.09
    assert result["direct"] == pytest.approx(0.7, abs=0.08)
    assert not result["unsupported"]
    assert not [*Path().iterdir()]


def test_the_lift_is_paired_so_the_logs_own_policy_has_a_narrow_one(offers):
    result = evaluate(lambda rows: pd.DataFrame(1 / 3, rows.index, ["tea", "cake", "café"]), offers)
    assert result["snips"] == pytest.approx(offers.bought.mean())
    assert result["lift_low"] < 0 < result["lift_high"]
    assert result["lift_high"] - result["lift_low"] < result["snips_high"] - result["snips_low"]


def test_a_function_a_column_and_a_saved_policy_are_compared_from_the_command_line(bench, offers):
    offers.assign(plan=best(offers.iloc[:, :4])).to_csv(
        "log.csv", index=False, sep=";", decimal=","
    )
    Path("compared.py").write_text(RULE, "utf-8")
    bench(f"offline data=log {WORDS} data.drop=plan algo=lin_lcb seeds=2 save=kept.policy out=o")
    output = bench(f"evaluate policy=compared.rule,plan,kept.policy {WORDS} out=o")
    table = pd.read_csv("o/estimates.csv", index_col="policy")
    assert "maximising bought" in output
    assert (
        table.value["compared.rule"]
        == table.value["plan"]
        == pytest.approx(evaluate(best, offers)["value"])
    )
    assert table.tested.tolist() == [3000, 3000, 900]
    assert table.snips["kept.policy"] == pytest.approx(pd.read_csv("o/summary.csv").snips[0])
    assert Path("o/forest.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_of_the_users_is_not_replaced(bench, offers):
    offers.assign(plan="tea").to_csv("log.csv", index=False)
    Path("estimates.csv").write_text("mine")
    assert "did not write" in bench(f"evaluate policy=plan {WORDS} out=.", fails=True)
    assert Path("estimates.csv").read_text() == "mine"


def test_answers_are_matched_to_rows_by_their_labels_and_a_rule_cannot_change_the_log(offers):
    def shuffling(rows):
        arms = pd.Series(best(rows), rows.index).sample(frac=1, random_state=0)
        rows.loc[:, "age"] = 0.0
        return arms

    table = evaluate([shuffling, best], offers.set_axis(offers.index[::-1]))
    assert table.value["shuffling"] == table.value["rule"]


def test_the_reward_model_cannot_remember_a_row(offers):
    rng = np.random.default_rng(1)
    wide = pd.DataFrame(rng.normal(size=(600, 100))).add_prefix("x").join(offers.iloc[:600, 4:])
    hindsight = wide.assign(plan=np.where(wide.bought, wide.shown, np.roll(wide.shown, 1)))
    assert evaluate("plan", hindsight)["direct"] < wide.bought.mean() + 0.04


def test_where_the_log_never_took_the_arm_there_is_only_an_extrapolation(offers, capsys):
    log = offers[(offers.age > 21) | (offers.shown != "tea")]
    result = evaluate(lambda rows: "tea", log, quiet=False)
    assert result["value"] is result["lift"] is result["value_low"] is None
    assert "arms that the log never does" in result["unsupported"]
    assert result["direct"] == pytest.approx(0.25, abs=0.06)
    assert "(an extrapolation)" in capsys.readouterr().out
    assert evaluate(lambda rows: "cake", log.assign(p=np.where(log.age > 21, 1 / 3, 0.5)))["value"]


def test_costs_are_reported_as_costs(offers, capsys):
    rewards = evaluate(best, offers)
    log = offers.assign(bought=5.0 - offers.bought)
    costs = evaluate(best, log, reward=None, cost="bought", quiet=False)
    assert "minimising bought" in capsys.readouterr().out
    for name in ("value", "snips"):
        ends = [5 - rewards[f"{name}{end}"] for end in ("_high", "", "_low")]
        assert [costs[f"{name}{end}"] for end in ("_low", "", "_high")] == pytest.approx(ends)
    assert (costs["lift"], costs["lift_low"]) == pytest.approx(
        (-rewards["lift"], -rewards["lift_high"])
    )


@pytest.mark.parametrize("change", ["same", "shuffled", "longer", "part", "updated"])
def test_no_row_that_a_policy_was_trained_on_speaks_for_it(change, offers):
    policy = bandit_bench.learn(algo="lin_lcb", data=offers[:2000], order="file", **LOG)
    log, counted = {
        "same": (offers[:2000], 600),
        "shuffled": (offers[:2000].sample(frac=1, random_state=0), 600),
        "longer": (offers[::-1], 1600),
        "part": (offers[1390:], 1600),
        "updated": (offers, 1100),
    }[change]
    if change == "updated":
        policy.update(offers[2500:], offers.shown[2500:], offers.bought[2500:])
    assert evaluate(policy, log)["tested"] == counted
    with pytest.raises(BenchError, match="trained on every row"):
        evaluate(policy, offers[:1400])


def test_new_rows_that_merely_equal_trained_ones_do_speak(offers):
    coarse = offers[["member", "shown", "bought", "p"]]
    policy = bandit_bench.learn(algo="lin_lcb", data=coarse[:2000], **LOG)
    tested = [evaluate(policy, log)["tested"] for log in (coarse[2000:], coarse[:2000], coarse)]
    assert tested == [1000, 600, 1600]


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda rows: ["tee"] * len(rows), "takes the arm 'tee', which the log never does"),
        (lambda rows: ["tea"], "gave 1 answers for 3,000 rows"),
        (lambda rows: None, "must return an arm for each row"),
        (lambda rows: np.ones((len(rows), 3)) / 3, "a DataFrame of chances"),
        (lambda rows: pd.DataFrame({"tea": rows.age}), "add up to 1, but data row 1"),
        (lambda rows: rows.city.map({"Zürich": "tea"}), "has no arm for data row"),
        (lambda rows: rows.bought, "(?s)test_evaluate.py.*no attribute 'bought'"),
        ("citty", "Did you mean 'city'"),
        ("lost.policy", "Nor is 'lost.policy' a file"),
        (3, "cannot evaluate a int"),
    ],
)
def test_a_bad_candidate_is_refused_with_the_cause(policy, message, offers):
    with pytest.raises(BenchError, match=message):
        evaluate(policy, offers)


@pytest.mark.parametrize("propensity", ["p", None])
@pytest.mark.parametrize("rows", [2, 3, 5])
def test_a_log_of_a_few_rows_gives_a_reason_and_no_value(rows, propensity):
    log = pd.DataFrame({"age": range(rows), "shown": np.arange(rows) % 2, "bought": range(rows)})
    log = log.assign(p=0.5) if propensity else log
    result = evaluate(lambda rows: 0, log, propensity=propensity)
    assert result["value"] is None
    assert result["unsupported"]


def test_a_log_without_a_click_does_not_prove_a_value_of_zero(offers):
    result = evaluate(best, offers.assign(bought=0))
    assert result["value_high"] is None
    assert "same outcome" in result["unsupported"]
