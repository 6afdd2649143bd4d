import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench.errors import BenchError
from tests.problems import ONLINE, played, small, spied

SOURCE = """
import numpy as np

class Tiring:
    arms = 3

    def __init__(self, rng, fatigue=0.1):
        self.rng, self.fatigue, self.last = rng, fatigue, np.zeros(3)

    def context(self):
        self.x = self.rng.normal(size=3)
        return np.append(self.x, self.last)

    def expected(self):
        return self.x - self.fatigue * self.last

    def pull(self, arm):
        reward = self.expected()[arm] + 0.1 * self.rng.normal()
        self.last = np.eye(3)[arm]
        return reward
"""


class Counting:
    """It changes its own array in place, and pays the round's number for arm 1."""

    arms = 2

    def __init__(self, rng, shape=(1,), spoil=None):
        self.x, self.spoil = np.zeros(shape), spoil or {}

    def context(self):
        self.x += 1000
        return self._spoilt("context", self.x)

    def pull(self, arm):
        return self._spoilt("pull", arm * self.x.flat[0] / 1000)

    def _spoilt(self, method, value):
        return self.spoil.get(method, value) if self.x.flat[0] == 3000 else value


class Knowing(Counting):
    def expected(self):
        return self._spoilt("expected", [0, self.x.flat[0] / 1000])


@pytest.fixture
def module(request):
    name = request.node.name.translate(dict.fromkeys(map(ord, "[]-")))
    Path(f"{name}.py").write_text(SOURCE)
    return name


def test_contexts_pass_unencoded_and_regret_is_in_what_is_expected():
    spy, steps = spied("rounds=4 feedback.delay=2", data__target_=Knowing)
    assert np.ravel(spy.contexts).tolist() == [1000, 2000, 3000, 4000]
    assert [lesson[1][0] for lesson in spy.lessons] == [1000, 2000]
    assert steps["reward"].tolist() == [1, 0, 3, 0]
    assert steps["regret"].tolist() == [0, 2, 0, 4]


@pytest.mark.parametrize("algo", ONLINE[2:])
def test_every_algorithm_learns_a_simulator_that_reacts(algo, module):
    measures, _ = played(f"{small(algo)} data._target_={module}.Tiring data.fatigue=2 rounds=500")
    assert measures["regret"] < 0.6 * measures["uniform_regret"]


class Incomes:
    arms = 2

    def __init__(self, rng):
        self.rng = rng

    def context(self):
        self.x = self.rng.normal(size=2)
        return [50_000 + 9000 * self.x[0], self.x[1]]

    def expected(self):
        return self.x

    def pull(self, arm):
        return self.x[arm]


@pytest.mark.parametrize("algo", ["neural_linucb", "neural_ucb"])
def test_a_network_copes_with_contexts_in_large_units(algo):
    measures, _ = played(f"algo={algo} algo.warmup=1 rounds=500", data__target_=Incomes)
    assert measures["regret"] < 0.25 * measures["uniform_regret"]


def test_the_manuals_simulator_runs(root, bench):
    page = (root / "docs" / "worlds.md").read_text("utf-8")
    Path("shop.py").write_text(re.findall(r"(?s)# shop.py\n(.*?)```", page)[0], "utf-8")
    (command,) = re.findall(r"(?m)^bandit-bench (.*shop.*)", page)
    bench(f"{command} rounds=1000 seeds=1 out=o")
    assert pd.read_csv("o/summary.csv").regret_percent[0] < 60


def test_each_arm_may_have_its_own_context_and_the_arms_may_switch():
    spy, steps = spied("rounds=4 data.shape=[2,3] data.switch=2", data__target_=Knowing)
    assert spy.problem.per_arm
    assert steps["regret"].tolist() == [0, 2, 3, 0]


@pytest.mark.parametrize("behaviour", ["near_optimal", "adaptive"])
def test_a_simulator_serves_offline_if_it_knows_the_truth(behaviour, module):
    words = f"algo=lin_lcb behaviour={behaviour} data._target_={module}.Tiring rounds=400"
    assert played(words, "offline")[0]["suboptimality"] < 0.05
    with pytest.raises(BenchError, match="needs a simulator that has the method `expected`"):
        played("", "offline", data__target_=Counting)


def test_a_name_a_file_and_a_class_give_the_same_runs_and_an_edit_does_not(bench, module):
    Path("conf/data").mkdir(parents=True)
    Path("conf/data/tiring.yaml").write_text(f"_target_: {module}.Tiring\nfatigue: 2")
    same = "algo=lin_ts rounds=100 seeds=2 out=o"
    bench(f"run data=custom data._target_={module}.Tiring data.fatigue=2 {same}")
    bench(f"run --config-dir conf data=tiring {same} jobs=1")
    exec(SOURCE, notebook := {"__name__": "__main__"})
    bandit_bench.run("data.fatigue=2", *same.split(), data=notebook["Tiring"])
    runs = bandit_bench.load_results("o")
    assert (len(runs), runs.regret.nunique()) == (6, 2)
    assert set(runs.data) == {"Tiring", "tiring"}
    assert Path("o/recent.png").exists()

    Path(f"{module}.py").write_text(SOURCE.replace("0.1 * self", "0.2 * self"))
    assert "resuming" not in bench(f"run --config-dir conf data=tiring {same} resume=true")


def test_without_the_truth_reports_show_reward_and_tuning_takes_the_highest():
    runs = bandit_bench.tune(
        "algo.epsilon=1,0",
        "algo.warmup=1",
        algo="neural_greedy",
        data=Counting,
        rounds=30,
        seeds=2,
        out="o",
        jobs=1,
    )
    assert "regret" not in runs
    assert runs.epsilon.tolist() == [0, 0]
    assert "reward" in pd.read_csv("o/means.csv")
    assert Path("o/reward.png").exists()
    assert bandit_bench.load_rounds("o").reward.sum() == runs.reward.sum()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        ({"context": [np.nan]}, r"in round 3, Knowing.context returned NaN"),
        ({"context": [1, 2]}, r"in round 3, Knowing.context returned the shape \(2,\)"),
        ({"pull": np.nan}, "in round 3, Knowing.pull returned NaN"),
        ({"pull": None}, "in round 3, Knowing.pull returned None"),
        ({"pull": "1"}, "Knowing.pull returned '1'; it must return numbers"),
        ({"pull": [1, 2]}, "it must return one number"),
        ({"expected": [0, np.inf]}, "in round 3, Knowing.expected returned infinity"),
    ],
)
def test_a_bad_answer_stops_the_run_with_the_round_and_the_method(spoil, message):
    with pytest.raises(BenchError, match=message):
        played("algo=linucb rounds=9", data__target_=Knowing, data_spoil=spoil)


@pytest.mark.parametrize(
    ("changes", "words", "message"),
    [
        ({"pull": None}, "", "has no method 'pull'"),
        ({"arms": 1}, "", "arms must be an integer from 2"),
        ({}, "data.shap=3", "unexpected keyword argument 'shap'"),
        ({}, "data.shape=[3,3]", r"shape \(3, 3\); it must be \(d,\) or \(2, d\)"),
        ({"context": lambda self: 1 / 0}, "", "(?s)test_simulator.py.*ZeroDivisionError"),
    ],
)
def test_a_bad_class_is_refused_before_any_run(changes, words, message):
    with pytest.raises(BenchError, match=message):
        bandit_bench.run(*words.split(), data=type("Mine", (Counting,), changes), out="o")
    assert not Path("o").exists()
