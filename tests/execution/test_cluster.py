import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import bandit_bench
from bandit_bench.execution.slurm import Queue

SWEEP = "run -m algo=neural_linucb data=magic rounds=300 seeds=2"
SLURM = "hydra/launcher=submitit_slurm"

# Each run takes the next of its job's steps: to play, to raise, or to run a command and wait.
SCRIPTED = """
import os, time
STEPS = {
    "warned": ["play", "raise", "scancel --signal=USR2 $SLURM_JOB_ID"],
    "killed": ["play", "scancel --signal=KILL $SLURM_JOB_ID"],
    "requeued": ["play", "scancel --signal=USR2 $SLURM_JOB_ID", "play", "play"],
    "endless": ["touch running"],
}
class Scripted:
    def __init__(self, problem, rng, story, copy=0):
        with open(story, "a") as diary:
            step = STEPS[story][diary.tell()]
            diary.write(".")
        if step == "raise":
            raise ValueError("my own mistake")
        if step != "play":
            # The next run starts while the last is being stored.
            stored = f"grep -qs 'story.:.{story}' o/raw/*.parquet"
            os.system(f"until [ {story} = endless ] || {stored}; do sleep 0.05; done; {step}")
            time.sleep(100)
    def select(self, context): return 0
    def update(self, context, arm, reward): pass
"""
STORY = "run -m algo._target_=scripted.Scripted data=magic rounds=9 out=o algo.story="


@pytest.fixture
def on_slurm(root):
    script = root.parent / "shared" / "with-slurm"
    if not (script.exists() and shutil.which("slurmctld") and os.geteuid() == 0):
        pytest.skip("needs ../shared/with-slurm, Debian's Slurm packages and root")

    Path("scripted.py").write_text(SCRIPTED)

    def run(words, cpus=2, meanwhile="", afterwards=""):
        """The two shell commands run beside the command, which is process $!, and after it."""
        words = f"{words} {SLURM} hydra.launcher.cpus_per_task={cpus}".split()
        command = shlex.join([sys.executable, "-m", "bandit_bench", *words])
        lines = [
            f"env --default-signal=INT {command} &",
            meanwhile,
            "wait $!; status=$?",
            afterwards,
            "exit $status",
        ]
        shell = [script, "timeout", "200", "bash", "-c", "\n".join(lines)]
        return subprocess.run(shell, capture_output=True, text=True)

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


def test_an_ended_job_names_the_cause_counts_its_stored_runs_and_spares_other_files(on_slurm):
    theirs = [Path("o/launcher", name) for name in ("0/.hydra/config.yaml", "1_submission.sh")]
    theirs[0].parent.mkdir(parents=True)
    for path in theirs:
        path.write_text("theirs")
    process = on_slurm(f"{STORY}warned,killed seeds=4 hydra.launcher.timeout_min=5", cpus=1)
    assert process.returncode == 1, process.stdout + process.stderr
    warned, killed = (
        process.stderr.partition(f"algo.story={story}")[2].partition("algo=")[0]
        for story in ("warned", "killed")
    )
    assert "6 of 8 runs failed" in process.stderr
    assert "my own mistake" in warned
    assert "Slurm's time limit of 5 min was reached" in warned
    assert "(seeds 1, 2, 3): Slurm job 2 ended as" in killed
    assert pd.read_csv("o/summary.csv").seed.tolist() == [0, 0]
    assert [path.read_text() for path in theirs] == ["theirs", "theirs"]


def test_a_restarted_job_skips_the_seeds_that_it_stored(on_slurm):
    # Slurm holds a requeued job back for two minutes.
    hurry = "while kill -0 $!; do scontrol update job=1 StartTime=now; sleep 1; done 2>/dev/null"
    process = on_slurm(f"{STORY}requeued seeds=3", cpus=1, meanwhile=hurry)
    assert process.returncode == 0, process.stdout + process.stderr
    assert Path("requeued").read_text() == "...."
    assert pd.read_csv("o/summary.csv").seed.tolist() == [0, 1, 2]


def test_ctrl_c_cancels_our_jobs_and_no_others(on_slurm):
    process = on_slurm(
        f"{STORY}endless algo.copy=1,2 seeds=1",
        meanwhile="until [ -e running ]; do sleep 0.1; done; "
        "sbatch --hold --job-name=bandit-bench --wrap=true; kill -INT $!",
        afterwards="while squeue -h -t completing | grep -q .; do sleep 0.2; done; "
        "squeue --noheader --states=all --sort=i --format='%T %l' >queue",
    )
    assert process.returncode == 130, process.stdout + process.stderr
    assert "cancelled 2 Slurm jobs" in process.stderr
    assert Path("queue").read_text().splitlines() == [
        *["CANCELLED 1:00:00"] * 2,
        "PENDING UNLIMITED",
    ]


@pytest.mark.parametrize(
    ("seconds", "words", "minutes"),
    [
        (0, "", 60),
        (3600, "", 10 * 4 * 60),
        (3600, "hydra.launcher.cpus_per_task=4", 3 * 4 * 60),
        (3600, "hydra.launcher.timeout_min=60", 60),
        (3600, "--config-dir conf hydra/launcher=mine", 7),
    ],
)
def test_time_is_asked_for_by_the_forecast_unless_the_user_chose(
    bench, monkeypatch, seconds, words, minutes
):
    def refuse(queue, work, asked):
        raise RuntimeError(f"{asked} minutes")

    Path("conf/hydra/launcher").mkdir(parents=True)
    Path("conf/hydra/launcher/mine.yaml").write_text("defaults: [submitit_slurm]\ntimeout_min: 7")
    monkeypatch.setattr("bandit_bench.execution.launcher.forecast", lambda *_: seconds)
    monkeypatch.setattr(Queue, "submit", refuse)
    error = bench(f"run -m algo=linucb data=magic {SLURM} {words}", fails=True)
    assert f"Slurm did not take it: {minutes} minutes" in error


def test_another_launcher_is_refused_by_name(bench):
    assert SLURM in bench("run -m algo=linucb data=magic hydra/launcher=basic", fails=True)


def test_jobs_follows_the_cpus_that_slurm_gave(monkeypatch):
    from bandit_bench.machine import cores

    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert cores() == 1
