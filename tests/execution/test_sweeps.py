import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import bandit_bench
from bandit_bench import cli, machine
from bandit_bench.data.encoding import Encoder
from bandit_bench.execution import pool, store

FLAKY = """
import os, time
class Flaky:
    def __init__(self, problem, rng, how="fine"):
        self.how = how
    def select(self, context):
        if self.how == "raises":
            raise ValueError("my own mistake")
        if self.how == "dies":
            os._exit(9)
        if self.how == "quits":
            os._exit(0)
        if self.how == "slow":
            time.sleep(0.01)
        return 99 if self.how == "wild" else 0
    def update(self, context, arm, reward): pass
"""


def stored(folder):
    return [store.read(path)[0] for path in sorted(Path(folder).glob("raw/*.parquet"))]


def test_a_seed_has_the_same_arms_alone_in_a_sweep_and_with_more_workers(bench):
    bench("run data=magic rounds=600 seeds=[1] jobs=1 out=alone")
    bench("run -m data=magic algo=lin_ts,neural_linucb rounds=600 seeds=3 jobs=2 out=swept")
    (alone,) = stored("alone")
    (swept,) = store.read(Path("swept/raw", alone.header.file_name))
    np.testing.assert_array_equal(swept.steps["arm"], alone.steps["arm"])
    assert len({run.steps["arm"].tobytes() for run in stored("swept")}) == 6


@pytest.mark.parametrize("temporary", ["short", "long" * 40], ids=["forked", "spawned"])
def test_the_commands_own_workers_give_the_same_arms_and_survive_a_death(
    bench, spawn, monkeypatch, temporary
):
    Path("flaky.py").write_text(FLAKY)
    if temporary != "short":  # too long for a socket's path
        Path(temporary).mkdir()
        monkeypatch.setenv("TMPDIR", str(Path(temporary).resolve()))
    bench("run rounds=200 seeds=2 jobs=1 out=alone")
    output = spawn("run rounds=200 seeds=2 jobs=2 out=forked").communicate(timeout=60)[0]
    assert "Warning" not in output
    alone, forked = (pd.read_csv(f"{out}/pulls.csv") for out in ("alone", "forked"))
    pd.testing.assert_frame_equal(alone, forked)
    words = "run -m algo._target_=flaky.Flaky algo.how=dies,fine rounds=50 seeds=2 jobs=2 out=o"
    assert "its worker died" in spawn(words).communicate(timeout=60)[0]
    assert len(stored("o")) == 2


def test_a_policy_that_exits_with_one_worker_fails_alone_from_the_command(spawn):
    Path("flaky.py").write_text(FLAKY)
    process = spawn("run -m algo._target_=flaky.Flaky algo.how=quits,fine rounds=9 seeds=1 jobs=1")
    assert "algo.how=quits (seeds 0): its worker died" in process.communicate(timeout=60)[0]
    assert (process.returncode, len(stored("results/runs"))) == (1, 1)


def test_a_class_that_exits_with_one_worker_fails_alone_from_python():
    call = "bandit_bench.run('algo.how=quits,fine', algo=Flaky, rounds=9, seeds=1, jobs=1)"
    Path("script.py").write_text(f"{FLAKY}\nimport bandit_bench\n{call}")
    process = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert "it called os._exit(0)" in process.stderr
    assert (process.returncode, len(stored("results/runs"))) == (1, 1)


def test_a_class_that_cannot_be_pickled_and_forks_works_with_one_worker():
    lock, real = threading.Lock(), os._exit

    class Locked:
        def __init__(self, problem, rng):
            if not (child := os.fork()):
                os._exit(7)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7

        def select(self, context):
            with lock:
                return 0

        def update(self, context, arm, reward):
            pass

    assert len(bandit_bench.run(algo=Locked, rounds=9, seeds=2, jobs=1)) == 2
    assert os._exit is real


def test_a_platform_without_a_fork_server_spawns_its_workers(monkeypatch):
    monkeypatch.setattr("multiprocessing.get_all_start_methods", lambda: ["spawn"])
    monkeypatch.delattr(pool.forkserver, "ensure_running")
    words = ["run", "algo=uniform", "rounds=9", "seeds=2", "jobs=2", "out=o"]
    assert (cli.main(words, own_process=True), len(stored("o"))) == (0, 2)


def test_a_worker_that_has_grown_is_replaced_quietly_by_one_with_a_single_thread(spawn):
    Path("greedy.py").write_text(
        "import os, time\n"
        "kept = []\n"
        "class Hoarder:\n"
        "    def __init__(self, problem, rng):\n"
        "        assert os.environ['OPENBLAS_NUM_THREADS'] == '1'\n"
        "        assert os.environ['VECLIB_MAXIMUM_THREADS'] == '1'\n"
        "        kept.append(b'x' * 320_000_000)\n"
        "        time.sleep(1.1)\n"  # Loky looks at the memory once a second
        "    def select(self, context): return 0\n"
        "    def update(self, context, arm, reward): pass\n"
    )
    process = spawn("run algo._target_=greedy.Hoarder rounds=5 seeds=4 jobs=2 out=o")
    assert "Warning" not in process.communicate(timeout=60)[0]
    assert len(stored("o")) == 4


def test_python_calls_reuse_their_workers_and_replace_one_that_died_while_idle(monkeypatch):
    monkeypatch.setattr(pool, "_spare", defaultdict(list))

    def workers_after_a_call():
        runs = bandit_bench.run(algo="linucb", rounds=50, seeds=2, jobs=2, out="o")
        assert len(runs) == 2
        return {executor.submit(os.getpid).result() for executor in pool._spare[os.getpid()]}

    first = workers_after_a_call()
    assert len(first) == 2
    assert workers_after_a_call() == first
    for pid in first:  # an idle worker keeps no deleted table on the disk
        assert not [m for m in psutil.Process(pid).memory_maps() if ".working-" in m.path]
    os.kill(min(first), signal.SIGKILL)
    while psutil.pid_exists(min(first)):
        time.sleep(0.02)
    assert workers_after_a_call() & first == {max(first)}


def test_spare_workers_end_when_idle_and_the_next_call_still_works(monkeypatch):
    monkeypatch.setattr(pool, "_spare", defaultdict(list))
    monkeypatch.setattr(pool, "_IDLE_SECONDS", 0.5)
    settings = {"algo": "linucb", "rounds": 50, "seeds": 2, "jobs": 2}
    first = bandit_bench.run(**settings)
    workers = [psutil.Process(each.submit(os.getpid).result()) for each in pool._spare[os.getpid()]]
    deadline = time.monotonic() + 30
    while any(worker.is_running() for worker in workers):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert bandit_bench.run(**settings).regret.tolist() == first.regret.tolist()


def test_a_users_policy_never_runs_in_a_worker_that_holds_an_older_version_of_it(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    regrets = []
    for source in (FLAKY, FLAKY.replace("else 0", "else  1")):
        Path("edited.py").write_text(source)
        monkeypatch.delitem(sys.modules, "edited", raising=False)
        runs = bandit_bench.run("algo._target_=edited.Flaky", data="magic", seeds=2, jobs=2)
        regrets.append(runs.regret)
    assert (regrets[0] + regrets[1]).tolist() == [15_000, 15_000]


def test_workers_take_no_library_from_the_working_folder():
    Path("numba.py").write_text("raise SystemExit('the wrong numba')")
    program = Path(sys.executable).with_name("bandit-bench")
    subprocess.run([program, "run", "rounds=50", "seeds=2", "jobs=2", "out=o"], check=True)
    assert len(stored("o")) == 2


def test_what_a_policy_wrote_to_a_file_is_there_when_the_command_ends(spawn):
    Path("diary.py").write_text(
        "rewards = open('rewards.txt', 'w')\n"
        "class Writer:\n"
        "    def __init__(self, problem, rng): self.file = open('arms.txt', 'w')\n"
        "    def select(self, context): return 0\n"
        "    def update(self, context, arm, reward): \n"
        "        self.file.write(str(arm))\n"
        "        rewards.write('r')\n"
    )
    spawn("run algo._target_=diary.Writer rounds=5 seeds=1 out=o").communicate(timeout=60)
    assert Path("arms.txt").read_text() == "00000"
    assert Path("rewards.txt").read_text() == "rrrrr"


def test_a_long_run_is_encoded_a_part_at_a_time_and_plays_the_same_rows(bench, monkeypatch):
    bench("run algo=linucb rounds=1000 seeds=1 out=whole")
    monkeypatch.setattr("bandit_bench.evaluation.online._HELD", 300)
    sizes, encode = [], Encoder.__call__
    monkeypatch.setattr(Encoder, "__call__", lambda *a: sizes.append(len(a[2])) or encode(*a))
    bench("run algo=linucb rounds=1000 seeds=1 out=parts")
    assert sizes == [0, 300, 300, 300, 100]
    whole, parts = (pd.read_parquet(*Path(out).glob("raw/*.parquet")) for out in ("whole", "parts"))
    pd.testing.assert_frame_equal(whole.drop(columns="seconds"), parts.drop(columns="seconds"))


def test_every_algorithm_gets_the_same_shuffle(bench):
    bench("run -m data=magic algo=uniform,linucb rounds=300 seeds=1 jobs=1 out=o")
    labels = [run.steps["arm"] == run.steps["reward"] for run in stored("o")]  # two arms
    np.testing.assert_array_equal(*labels)


def test_three_jobs_fail_the_rest_finish_and_all_are_named(bench):
    Path("flaky.py").write_text(FLAKY)
    words = (
        "run -m algo._target_=flaky.Flaky algo.how=raises,dies,wild,fine rounds=20 seeds=1 jobs=2"
    )
    error = bench(f"{words} out=o", fails=True)
    assert "3 of 4 runs failed" in error
    for how, cause in (
        ("raises", "my own mistake"),
        ("dies", "worker died"),
        ("wild", "returned 99"),
    ):
        assert cause in error.partition(f"algo.how={how}")[2].partition("algo=")[0]
    assert pd.read_csv("o/summary.csv").how.tolist() == ["fine"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_keeps_whole_runs_and_resumes_with_the_rest(spawn, how):
    Path("flaky.py").write_text(FLAKY)
    words = "run algo._target_=flaky.Flaky algo.how=slow rounds=50 seeds=8 jobs=2 out=o"
    process = spawn(words)
    while not list(Path().glob("o/raw/*.parquet")):
        assert process.poll() is None
        time.sleep(0.02)
    workers = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    output = process.communicate(timeout=30)[
        0
    ]  # ends only when every worker has let go of the pipe
    assert workers
    if how == signal.SIGINT:
        assert process.returncode == 130
        assert f"{words} resume=true" in output
        assert "Traceback" not in output

    done = {path: path.stat().st_mtime_ns for path in Path("o").glob("raw/*.parquet")}
    assert 0 < len(stored("o")) == len(done) < 8
    resumed = spawn(f"{words} resume=true")
    assert f"{len(done)} runs are done" in resumed.communicate(timeout=60)[0]
    assert {path: path.stat().st_mtime_ns for path in done} == done
    assert len(pd.read_csv("o/summary.csv")) == 8
    assert not list(Path("o").glob(".working*"))


def test_resume_skips_only_the_same_identity_and_redoes_a_damaged_run(bench):
    words = "run algo=linucb rounds=100 seeds=2 jobs=1 out=o resume=true"
    bench(words)
    next(Path("o").glob("raw/*.parquet")).write_bytes(b"PAR1")
    assert "1 runs are done, and 1 to do" in bench(words)
    assert "resuming" not in bench(f"{words} algo.alpha=2")
    assert len(stored("o")) == 4


def test_two_commands_can_write_to_one_folder(spawn):
    words = "run -m rounds=300 seeds=3 jobs=1 out=o algo=uniform,"
    for process in [spawn(f"{words}{algo}") for algo in ("linucb", "lin_ts")]:
        output = process.communicate(timeout=120)[0]
        assert process.returncode == 0, output
    assert bandit_bench.load_results("o").algo.value_counts().tolist() == [3, 3, 3]


def test_runs_too_large_to_share_the_memory_are_run_with_fewer_workers(bench):
    Path("big.py").write_text(
        f"from {machine.__name__} import memory, require_memory\n{FLAKY}\n"
        "class Big(Flaky):\n    def __init__(self, problem, rng):\n        self.how = 'fine'\n"
        "        require_memory(0.4 * memory(), 'it', '')\n"
    )
    bench("run algo._target_=big.Big rounds=10 seeds=2 jobs=2 out=o")
    assert len(stored("o")) == 2


def test_an_unwritable_folder_and_a_full_disk_are_found_before_the_work(bench, monkeypatch):
    Path("file").touch()
    assert "cannot write to out=file/o" in bench("run jobs=1 out=file/o", fails=True)
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
    assert "too full" in bench("run jobs=1 out=o", fails=True)


def test_tune_chooses_on_tuning_seeds_and_reports_on_others(bench):
    output = bench("tune algo=linucb data=magic algo.alpha=0.5,500 rounds=400 seeds=2 jobs=1 out=o")
    assert "chose algo.alpha=0.5" in output
    assert set(bandit_bench.load_results("o/tuning").seed) == {1000, 1001, 1002}
    assert pd.read_csv("o/summary.csv")[["seed", "alpha"]].to_numpy().tolist() == [
        [0, 0.5],
        [1, 0.5],
    ]


def test_a_small_table_is_played_once_through_and_the_output_says_so(bench, customers):
    customers.to_csv("c.csv", index=False)
    output = bench("run algo=linucb data=file data.path=c.csv data.label=outcome seeds=1 out=o")
    assert "played once through: 300 rounds" in output
    assert pd.read_csv("o/pulls.csv").arm.tolist() == ["buy", "café", "leave"]


def test_long_work_is_announced_and_a_time_limit_cuts_the_rounds(bench, monkeypatch):
    monkeypatch.setattr("bandit_bench.parts.Ridge.seconds", lambda _, task, asked: 30 * task.rounds)
    output = bench("run algo=linucb rounds=4000 minutes=300 seeds=1 out=o")
    assert "cut to 500 of 4,000 rounds" in output
    assert "expect roughly 4.2 hours" in output
