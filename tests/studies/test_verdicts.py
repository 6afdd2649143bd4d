import pandas as pd
import pytest

from bandit_bench.report.groups import arrange
from bandit_bench.studies.verdicts import verdicts
from tests.runs import seeds


def verdict_on(claim, runs):
    table = verdicts(arrange(runs))
    return table[table.claim.str.contains(claim)].verdict.tolist() if len(table) else []


@pytest.mark.parametrize(
    ("ours", "beats", "comparable"),
    [
        ([50, 52, 51], "holds", "holds"),
        ([105, 106, 104], "does not hold", "holds"),
        ([150, 151, 152], "does not hold", "does not hold"),
        ([50, 150, 100], "undecided", "undecided"),
        ([50], "undecided", "undecided"),
    ],
)
def test_verdicts_follow_the_intervals(ours, beats, comparable):
    runs = (
        seeds("neural_linucb", ours) + seeds("linucb", [100] * 3) + seeds("neural_ucb", [100] * 3)
    )
    assert verdict_on("Neural-LinUCB beats", runs) == [beats]
    assert verdict_on("comparable", runs) == [comparable]


def test_a_verdict_that_turns_on_a_reading_says_so():
    runs = seeds("neural_linucb", [200] * 3) + seeds("neural_ucb", [100] * 3)
    runs += seeds("neural_ucb", [300] * 3, changed={"start": 2000})
    assert verdict_on("comparable", runs) == ["depends on the reading"]


def test_only_the_papers_settings_at_full_length_speak_for_it():
    def speaks(**options):
        runs = seeds("neural_linucb", [1, 2], **options) + seeds("linucb", [9, 9], **options)
        return verdicts(arrange(runs)).get("speaks for the paper", pd.Series()).tolist()

    assert speaks(rounds=15_000) == ["yes"]
    assert speaks(rounds=2000) == ["no"]
    assert speaks(rounds=15_000, protocol="tuned") == ["no"]
    assert speaks(rounds=15_000, changed={"alpha": 5}) == []


@pytest.mark.parametrize(("ratio", "expected"), [(12, "holds"), (3, "does not hold")])
def test_the_cost_claim_is_judged_on_the_plain_transcriptions_alone(ratio, expected):
    def pair(implementation):
        options = {"implementation": implementation, "data": {"name": "mnist"}}
        slow = seeds("neural_ucb", [1, 1], measures={"select_seconds": ratio}, **options)
        return slow + seeds("neural_linucb", [1, 1], **options)

    assert verdict_on("13 times", pair("plain")) == [expected]
    assert verdict_on("13 times", pair("fast")) == []


def test_each_width_is_held_against_the_narrowest():
    runs = seeds("neural_linucb", [100, 100])
    runs += seeds("neural_linucb", [90, 91], changed={"m": 1000})
    runs += seeds("neural_linucb", [300, 301], changed={"m": 1000, "L": 3})
    assert verdict_on("wider", runs) == ["holds", "does not hold"]
