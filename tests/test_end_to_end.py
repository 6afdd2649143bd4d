import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest


def test_the_readmes_command_works(root):
    command = "scripts/bandit-bench run algo=neural_linucb data=statlog"
    assert command in (root / "README.md").read_text("utf-8")
    script, *words = command.split()
    if not (root / ".venv").exists():
        pytest.skip("would install a second environment; run the tests with scripts/test")
    environment = {key: value for key, value in os.environ.items() if key != "BANDIT_BENCH_DATA"}
    process = subprocess.run(
        [root / script, *words], capture_output=True, text=True, env=environment
    )
    assert process.returncode == 0, process.stderr
    runs = pd.read_csv("results/runs/summary.csv")
    assert (runs.seed.tolist(), set(runs.rounds)) == (list(range(10)), {15_000})
    assert runs.regret.mean() <= 80
    parts = runs[["select_seconds", "update_seconds", "train_seconds"]]
    assert (parts > 0).all(axis=None)
    assert parts.sum(axis=1).to_numpy() == pytest.approx(runs.seconds)
    assert {"L", "m", "k", "H", "lam", "alpha", "eta", "protocol"} < set(runs)
    assert f"{runs.regret.mean():.1f} ± " in process.stdout
    assert "protocol=paper" in process.stdout
    assert Path("results/runs/regret.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.usefixtures("large_data")
@pytest.mark.parametrize(
    ("data", "bound"),
    [("magic", 1450), ("covertype", 2950), ("mnist", 1000), ("mushroom", 35), ("adult", 1620)],
)
def test_the_default_keeps_its_regret_on_the_other_tables(bench, data, bound):
    bench(f"run data={data} rounds=10000 seeds=1 out=o")
    assert pd.read_csv("o/summary.csv").regret[0] <= bound


@pytest.mark.usefixtures("large_data")
@pytest.mark.parametrize(
    ("words", "table"),
    [
        ("figure1 data=magic rounds=150", "verdicts"),
        ("figure1 data=magic rounds=100 protocol=tuned tune_seeds=1", "tuning"),
        ("preprint data=magic rounds=101 algo=neural_linucb algo.m=20,30", "verdicts"),
        ("figure2 rounds=60 algo.m=20,40", "verdicts"),
        ("table2 data=mnist rounds=101 algo.steps=2", "table2"),
        ("ablation data=magic rounds=60", "differences"),
        ("records data=mnist rounds=60", "records"),
        ("worlds data=wheel rounds=60", "relative"),
        ("offline data=mushroom rounds=200", "verdicts"),
    ],
)
def test_each_experiment_runs_and_reports(bench, words, table):
    bench(f"reproduce {words} seeds=2 jobs=1 out=o")
    assert len(pd.read_csv(f"o/{table}.csv")) > 1
