import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench.evaluation.offline import stream
from bandit_bench.evaluation.splits import split
from bandit_bench.execution.jobs import JobMaker
from bandit_bench.execution.runs import streams
from bandit_bench.parts import Pessimist, Problem, Ridge
from tests.problems import settings


def split_of(words):
    job = JobMaker({}).job(settings(words, "offline")).settings
    return split(job.world, job.behaviour, job.rounds, streams(0)[0])


def test_an_adaptive_log_is_the_same_for_every_learner():
    first, second = (
        split_of(f"algo={algo} behaviour=adaptive rounds=500").log
        for algo in ("neuralcb", "lin_lcb data.encoding=standard")
    )
    assert first.contexts.shape != second.contexts.shape
    np.testing.assert_array_equal(first.arms, second.arms)
    assert 0.9 < first.rewards.mean() < 1


def test_no_test_row_is_in_the_log(customers):
    customers.to_csv("c.csv", index=False)
    made = split_of("data=file data.path=c.csv data.label=outcome")
    logged, tested = (
        {row.tobytes() for row in rows} for rows in (made.log.contexts, made.contexts)
    )
    assert (len(logged), len(tested), len(logged & tested)) == (240, 60, 0)


def test_neuralcb_meets_its_bound_on_statlog_and_reports_the_diagnostics(bench):
    output = bench("offline algo=neuralcb data=statlog seeds=1 out=o")
    assert "15,000 form the log and 10,000 others are held out" in output
    run = pd.read_csv("o/summary.csv").iloc[0]
    assert run.suboptimality <= 0.006
    assert run.kappa == pytest.approx(1 / (0.9 + 0.1 / 7))
    assert 1 < run.effective_dimension < run.ntk_inputs
    assert pd.read_csv("o/diagnostics.csv")["slope (theory: -0.5)"][0] < 0


def test_the_slides_output_is_a_mixture_with_the_last_policy_beside_it(bench):
    output = bench("offline protocol=paper data=statlog rounds=3000 seeds=1 out=o")
    run = pd.read_csv("o/summary.csv").iloc[0]
    assert run.last_suboptimality != run.suboptimality
    assert "last policy" in output


def test_a_mixture_is_the_mean_of_evenly_spaced_policies():
    class Counting(Pessimist):
        model, mixture = Ridge(), True

        def act(self, contexts, offered=None):
            return self.t

    def judge(mixtures):
        return [{"suboptimality": np.mean(policies)} for policies in mixtures]

    made = dataclasses.replace(split_of("data.encoding=standard rounds=200"), judge=judge)
    measures, steps = stream(Counting(Problem(7, 9, 200), 0), made)
    assert (measures["suboptimality"], measures["last_suboptimality"]) == (100, 200)
    np.testing.assert_array_equal(steps["suboptimality"], steps["round"] / 2)


@pytest.fixture
def log(customers):
    rng = np.random.default_rng(0)
    rows = customers.sample(3000, replace=True, random_state=0).reset_index(drop=True)
    shown = rng.choice(["buy", "café", "leave"], 3000)
    return rows.drop(columns="outcome").assign(shown=shown, clicked=shown == rows.outcome, p=1 / 3)


@pytest.mark.parametrize(("setting", "word"), [("data.propensity=p", "logged"), ("", "estimated")])
def test_a_users_log_gets_a_value_with_intervals(bench, log, setting, word):
    log.to_csv("log.csv", index=False, sep=";", decimal=",")
    words = "offline data=log data.path=log.csv data.action=shown data.reward=Clicked seeds=1 out=o"
    assert word in bench(f"{words} {setting}")
    run = pd.read_csv("o/summary.csv").iloc[0]
    assert 0.9 < run.value_low <= run.value <= run.value_high
    assert run.log_mean_reward == pytest.approx(1 / 3, abs=0.05)
    assert run.effective_sample_size == pytest.approx(300, rel=0.2)


def test_a_log_that_is_too_small_gets_a_reason_instead_of_a_number(bench, log):
    log[:60].to_csv("log.csv", index=False)
    words = "offline data=log data.path=log.csv data.action=shown data.reward=clicked seeds=1 out=o"
    assert "the log cannot support one" in bench(words)
    assert pd.read_csv("o/summary.csv").value.isna().all()
    assert "no estimate" in Path("o/report.md").read_text("utf-8")


def test_the_learned_policy_gives_arms_for_new_rows(log, customers):
    policy = bandit_bench.learn(data=log, action="shown", reward="clicked", propensity="p")
    new = customers[customers.columns[::-1]].set_axis(range(1000, 1300))
    new.loc[1000, "city"], new.loc[1001, "income"] = "Nairobi", np.nan
    assert (policy.select(new) == new.outcome).mean() > 0.95
    with pytest.raises(bandit_bench.BenchError, match="'age'"):
        policy.select(new.drop(columns="age"))


def test_a_learned_policy_gives_scores_and_chances_under_the_logs_labels(log, customers):
    class Coin:
        def __init__(self, problem, rng):
            self.rng = rng

        def learn(self, records):
            pass

        def act(self, contexts):
            return self.rng.integers(2, size=len(contexts))

    same = {"data": log, "action": "shown", "reward": "clicked", "propensity": "p", "rounds": 300}
    policy = bandit_bench.learn(algo="lin_lcb", **same)
    for table in (policy.scores(customers), policy.probabilities(customers)):
        assert table.idxmax(axis=1).tolist() == policy.select(customers).tolist()
    sampled = bandit_bench.learn(algo=Coin, **same).probabilities(customers).mean()
    assert sampled.to_dict() == pytest.approx({"buy": 0.5, "café": 0.5, "leave": 0}, abs=0.01)
