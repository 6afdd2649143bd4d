import numpy as np
import pandas as pd
import pytest

from bandit_bench.report.groups import arrange
from bandit_bench.studies.preprint import published
from bandit_bench.studies.verdicts import verdicts
from tests.runs import made_up, seeds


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


def test_a_margin_is_tested_seed_by_seed_as_a_share_of_the_others_regret():
    runs = seeds("neural_linucb", [105, 1050, 10_500]) + seeds("neural_ucb", [100, 1000, 10_000])
    (evidence,) = verdicts(arrange(runs)).evidence
    assert "minus 1.1 × NeuralUCB: -185 ± 680" in evidence
    assert "medians of 1,050 and 1,000, and 0 of 3 seeds won" in evidence


@pytest.mark.parametrize(
    ("late", "expected"), [([300] * 3, "depends on the reading"), ([50, 200, 400], "undecided")]
)
def test_a_verdict_depends_on_the_reading_only_if_one_holds_and_one_does_not(late, expected):
    runs = seeds("neural_linucb", [200] * 3) + seeds("neural_ucb", [100] * 3)
    runs += seeds("neural_ucb", late, changed={"start": 2000})
    assert verdict_on("comparable", runs) == [expected]


def test_only_the_papers_data_and_settings_at_full_length_speak_for_it():
    def speaks(**options):
        runs = seeds("neural_linucb", [1, 2], **options) + seeds("linucb", [9, 9], **options)
        return verdicts(arrange(runs)).get("speaks for the paper", pd.Series()).tolist()

    assert speaks(rounds=15_000) == ["yes"]
    assert speaks(rounds=2000) == ["no"]
    assert speaks(rounds=15_000, protocol="tuned") == ["no"]
    assert speaks(rounds=15_000, changed={"alpha": 5}) == []
    assert speaks(rounds=15_000, data={"name": "cosine"}) == ["no"]
    assert speaks(rounds=20, implementation="plain") == ["no"]


def test_the_slides_are_judged_with_a_fixed_beta_only_if_it_was_tuned():
    def offline(algo, values, tuned=False, **options):
        behaviour = {"name": "near_optimal", "epsilon": 0.1}
        runs = seeds(algo, values, mode="offline", behaviour=behaviour, rounds=15_000, **options)
        for run in runs:
            run.measures["suboptimality"] = run.measures.pop("regret")
            run.header.about.update({"tuning": []} if tuned else {})
        return runs

    runs = offline("neural_greedy", [0.5] * 3) + offline("neuralcb", [0.1] * 3)
    runs += offline("neuralcb", [0.9] * 3, True, changed={"beta": 3})
    runs += offline("neuralcb", [0.0] * 3, changed={"beta": 1})
    table = verdicts(arrange(runs)).set_index("claim").filter(like="greedy", axis=0)
    assert table[["verdict", "speaks for the paper"]].T.to_dict("list") == {
        "pessimism beats greedy, with the automatic beta": ["holds", "no"],
        "pessimism beats greedy, with a fixed beta": ["does not hold", "yes"],
    }


@pytest.mark.parametrize(
    ("factors", "expected"),
    [
        ([1.1, 1.12], "holds"),  # within 15% of our mean
        ([0.9, 3], "holds"),  # within our range
        ([1.3, 1.4], "does not hold"),
        ([1.3], "undecided"),
    ],
)
def test_a_published_curve_is_matched_by_our_range_or_our_mean(factors, expected):
    theirs = published("statlog", "linucb")
    steps = np.diff(np.interp(range(15_001), [0, *theirs.index], [0, *theirs]))
    runs = [
        made_up("linucb", seed, factor * steps, protocol="preprint").thinned()
        for seed, factor in enumerate(factors)
    ]
    assert theirs[14_900] == 1943
    assert verdict_on("published", runs) == [expected]


def test_training_is_held_against_never_training_at_each_width_that_has_both():
    def network(totals, m, **steps):
        return seeds("neural_linucb", totals, protocol="preprint", changed={"m": m, "k": m} | steps)

    runs = network([9, 9], 100, steps=0) + network([1, 1], 100) + network([5, 5], 500, steps=0)
    runs += network([1, 1], 200, steps=0) + network([9, 9], 200)
    assert verdict_on("training beats", runs) == ["holds", "does not hold"]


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
