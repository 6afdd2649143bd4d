import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import bandit_bench

SWEEP = "run -m algo=neural_linucb data=magic rounds=300 seeds=2"


@pytest.fixture
def on_slurm(root):
    script = root.parent / "shared" / "with-slurm"
    if not (script.exists() and shutil.which("slurmctld") and os.geteuid() == 0):
        pytest.skip("needs ../shared/with-slurm, Debian's Slurm packages and root")

    def run(words):
        launcher = "hydra/launcher=submitit_slurm hydra.launcher.cpus_per_task=2"
        command = [script, sys.executable, "-m", "bandit_bench", *f"{words} {launcher}".split()]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    return run


def test_a_sweep_on_slurm_equals_a_local_one_and_names_every_failed_job(on_slurm, bench):
    process = on_slurm(f"{SWEEP} algo.weight_decay=0 algo.eta=0.002,100,200 out=cluster")
    assert process.returncode == 1, process.stdout + process.stderr
    for eta in (100, 200):
        assert (
            f"algo.eta={eta}.0 algo.weight_decay=0.0 (seeds 0, 1): training diverged"
            in process.stderr
        )
    bench(f"{SWEEP} algo.weight_decay=0 algo.eta=0.002 jobs=1 out=local")
    cluster, local = (
        bandit_bench.load_results(out)[["seed", "regret"]] for out in ("cluster", "local")
    )
    pd.testing.assert_frame_equal(cluster, local)
    assert "2 workers" in Path("cluster/report.md").read_text("utf-8")


def test_reproduce_works_on_slurm(on_slurm):
    process = on_slurm("reproduce figure1 data=magic algo=linucb rounds=200 seeds=2 out=o")
    assert process.returncode == 0, process.stdout + process.stderr
    assert len(pd.read_csv("o/summary.csv")) == 2


def test_jobs_follows_the_cpus_that_slurm_gave(monkeypatch):
    from bandit_bench.machine import cores

    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert cores() == 1
