import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import bandit_bench
from bandit_bench import BenchError, parts

QUICK = {"data": "magic", "rounds": 200, "seeds": 1, "out": "o", "quiet": True}


class Fixed:
    def __init__(self, problem, rng, arm=0, **params):
        self.arm = arm

    def select(self, context):
        return self.arm

    def update(self, context, arm, reward):
        pass


def test_the_how_to_pages_examples_run(root, bench, customers, capsys):
    page = (root / "docs" / "own-algorithm.md").read_text("utf-8")
    for name, content in re.findall(r"(?s)```\w+\n# (\S+\.(?:py|yaml))\n(.*?)```", page):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, "utf-8")
    customers.to_csv("customers.csv", index=False)
    for command in re.findall(r"(?m)^bandit-bench (.*)", page):
        bench(command if command.startswith("report") else f"{command} rounds=300 seeds=2")
    runs = bandit_bench.load_results("results/runs")
    assert {"EpsilonGreedy", "linucb", "eager", "fading"} <= set(runs.algo)
    assert set(runs[runs.data == "coins"].algo) == {"fading", "linucb"}
    assert set(runs[runs.algo == "fading"].m) == {50, 100}
    script = subprocess.run([sys.executable, "compare.py"], capture_output=True, text=True)
    assert script.returncode == 0, script.stderr
    assert "EpsilonGreedy" in script.stdout
    runpy.run_path("direct.py")
    assert "0. " in capsys.readouterr().out  # the arm that is not offered


@pytest.mark.parametrize("arm", [2, -1, 0.0, None, "g", True, [0]])
def test_a_bad_arm_is_stopped_with_the_round_and_the_value(arm):
    with pytest.raises(BenchError, match=re.escape(f"in round 1, Fixed.select returned {arm!r}")):
        bandit_bench.run(algo={"_target_": Fixed, "arm": arm}, **QUICK)


def test_a_policy_that_raises_shows_its_own_traceback_alone(bench):
    Path("raising.py").write_text("def Broken(problem, rng):\n    return 1 / 0\n")
    error = bench("run algo._target_=raising.Broken seeds=1", fails=True)
    assert 'raising.py", line 2, in Broken' in error
    assert "ZeroDivisionError" in error
    assert "execution" not in error


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("nowhere.Policy", "no module 'nowhere'"),
        ("json.Policy", "has no class 'Policy'"),
        ("Policy", "must look like"),
        ("json.JSONDecoder", "has no method 'select'"),
    ],
)
def test_a_class_that_cannot_be_used_is_refused_before_the_run(bench, target, message):
    assert message in bench(f"run algo._target_={target} seeds=1", fails=True)


def test_a_policy_can_neither_change_the_data_nor_see_ahead():
    seen = []

    class Vandal(Fixed):
        def select(self, context):
            assert context.base is None
            seen.append(context.copy())
            context[:] = 0
            return torch.tensor(1)

        def update(self, context, arm, reward):
            np.testing.assert_array_equal(context, seen[-1])

    bandit_bench.run(algo=Vandal, **QUICK)
    assert len(seen) == 200
    assert all(context.any() for context in seen)


def test_a_policy_on_global_random_numbers_is_repeatable():
    class Careless(Fixed):
        def select(self, context):
            return np.random.randint(2)  # noqa: NPY002

    first, second = (bandit_bench.run(algo=Careless, **QUICK).regret[0] for _ in range(2))
    assert first == second


def test_runs_from_edited_code_are_not_resumed_or_pooled(spawn):
    body = "    def __init__(self, problem, rng): pass\n    def update(self, *_): pass\n"
    Path("mine.py").write_text(
        f"from part import ARM\nclass P:\n{body}    select = lambda *_: ARM\n"
    )
    for source in ("ARM = 0", "ARM = 1  # edited"):
        Path("part.py").write_text(source)
        spawn(
            "run algo._target_=mine.P data=magic rounds=99 seeds=1 out=o resume=true"
        ).communicate()
    runs = bandit_bench.load_results("o")
    assert (runs.source.nunique(), runs.regret.sum()) == (2, 99)


def test_a_module_given_as_the_trunk_is_not_changed_by_the_run():
    trunk = torch.nn.Sequential(torch.nn.Linear(10, 8), torch.nn.ReLU())
    before = trunk[0].weight.clone()
    runs = bandit_bench.run("data.encoding=standard", algo={"trunk": trunk}, **QUICK)
    assert runs.train_steps[0] > 0
    assert torch.equal(trunk[0].weight, before)


def test_a_users_offline_learner_is_checked_too():
    class Constant:
        def __init__(self, problem, rng, arm):
            self.arm = arm

        def learn(self, records):
            records.rewards[:] = 0

        def act(self, contexts):
            return np.full(len(contexts), self.arm)

    runs = bandit_bench.offline(algo={"_target_": Constant, "arm": 0}, **QUICK)
    assert runs.suboptimality[0] == pytest.approx(6688 / 19020, abs=0.02)
    with pytest.raises(BenchError, match="act returned"):
        bandit_bench.offline(algo={"_target_": Constant, "arm": 5}, **QUICK)


def test_a_path_with_awkward_characters_works(bench, customers):
    name = "my data, (final) [é] #2=~.csv"
    customers.to_csv(name, index=False)
    settings = "algo=linucb", "data=file", f"data.path={name}", "data.label=outcome"
    bench("run", *settings, "-m", "seeds=1", "out=runs, [new]")
    assert pd.read_csv("runs, [new]/summary.csv")["data.path"].tolist() == [name]


def test_a_notebooks_policy_of_parts_runs_in_workers_and_its_arms_are_checked():
    cell = {"__name__": "__main__", "parts": parts}
    exec(
        "class Always(parts.Rule):\n"
        "    arm: int = 0\n"
        "    def choose(self, estimate, rng): return self.arm\n"
        "class Mine(parts.Policy):\n"
        "    model, rule = parts.Ridge(), Always()\n",
        cell,
    )
    runs = bandit_bench.run("algo.arm=0,1", algo=cell["Mine"], jobs=2, **QUICK)
    assert runs.regret.sum() == pytest.approx(200, abs=2)
    with pytest.raises(BenchError, match="select returned -1"):
        bandit_bench.run("algo.arm=-1", algo=cell["Mine"], **QUICK)
    with pytest.raises(BenchError, match=r"algo\.arm=x is not valid"):
        bandit_bench.run("algo.arm=x", algo=cell["Mine"], **QUICK)


@pytest.mark.parametrize(
    ("drawn", "message"),
    [
        ("np.ones((rounds, 9)), np.ones((rounds, 2))", "its settings say 2 and (5, 3)"),
        ("np.ones((rounds, 3)), np.ones(rounds)", "must be (rounds, arms)"),
        ("np.ones((rounds, 3)), np.full((rounds, 2), np.nan)", "must be finite"),
    ],
)
def test_a_users_world_that_draws_wrongly_is_stopped(bench, monkeypatch, drawn, message):
    monkeypatch.delitem(sys.modules, "faulty", raising=False)
    Path("faulty.py").write_text(
        "import numpy as np\nfrom bandit_bench.worlds import *\n"
        "class Faulty(Simulated):\n    arms, features = 2, 3\n    def draw(self, rounds, rng):\n"
        f"        x, r = {drawn}\n        return SimulatedBandit(x, r, r)\n"
    )
    Path("conf/data").mkdir(parents=True)
    Path("conf/data/faulty.yaml").write_text("_target_: faulty.Faulty")
    words = "run --config-dir conf data=faulty algo=uniform rounds=5 seeds=1"
    assert message in bench(words, fails=True)


def test_a_built_in_run_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    bandit_bench.run(algo="linucb", **QUICK)
    assert torch.equal(torch.get_rng_state(), before)


ANNOTATED = """
from typing import TYPE_CHECKING
from bandit_bench import parts
if TYPE_CHECKING:
    from bandit_bench.interface import Array, Problem

class Plain:
    def __init__(self, problem: Problem, rng): pass
    def select(self, context: Array, offered: Array | None = None):
        return 0 if offered is None else offered.argmax()
    def update(self, *_): pass

class Hopeful(parts.UCB):
    hope: Later = 1.0

class OfParts(parts.Policy):
    model, rule = parts.Ridge(), Hopeful()

Later = float
"""


@pytest.mark.parametrize("name", ["Plain", "OfParts"])
def test_annotations_may_name_what_is_defined_later_or_only_for_a_type_checker(name):
    Path("annotated.py").write_text(ANNOTATED)
    frame = pd.DataFrame({"x": np.linspace(0, 1, 50), "a": 1.0, "b": [0, None] * 25})
    words = f"algo._target_=annotated.{name} data=rewards data.rewards=[a,b] seeds=1"
    runs = bandit_bench.run(*words.split(), "algo=custom", **{"data.frame": frame}, quiet=True)
    assert runs.rounds.tolist() == [50]
