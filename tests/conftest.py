import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import threadpoolctl
from hypothesis import settings

from bandit_bench import cli, console

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


@pytest.fixture(autouse=True, scope="session")
def _one_thread():
    """As in a real run. On these small matrices, more threads only wait for each other."""
    import scipy.linalg  # noqa: F401  # it has a BLAS of its own
    import torch

    torch.set_num_threads(1)
    with threadpoolctl.threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """No test writes into the checkout, or can reach the real OpenML."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("BANDIT_BENCH_OPENML", "http://127.0.0.1:9/api/v1/xml")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    console.speak(quiet=True)  # or it would write to the stream of an earlier test


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def large_data(monkeypatch):
    folder = ROOT / os.environ.get("BANDIT_BENCH_DATA", SHARED / "data")
    if not (folder / "mnist.parquet").exists():
        pytest.skip("needs the large data sets in BANDIT_BENCH_DATA")
    monkeypatch.setenv("BANDIT_BENCH_DATA", str(folder))


@pytest.fixture
def bench(capsys):
    """Runs the command in this process. Returns its output, or with `fails` its error."""

    def run(*words, fails=False):
        words = [str(word) for word in (words[0].split() if len(words) == 1 else words)]
        status = cli.main(words)
        output = capsys.readouterr()
        assert (status != 0) == fails, output.out + output.err
        return output.err[output.err.find("error:") :] if fails else output.out + output.err

    return run


@pytest.fixture
def spawn():
    """Starts the command as a process with a group of its own, as a shell would."""
    started = []

    def start(words):
        process = subprocess.Popen(
            [sys.executable, "-m", "bandit_bench", *words.split()],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # Tests that run in the background would pass on their deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.stdout.close()
        process.wait()


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    n = 300
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, n),
            "income": (rng.random(n) * 9000).round(2),
            "city": rng.choice(["Zürich", "São Paulo", "New York"], n),
            "member": rng.choice([True, False], n),
        }
    )
    outcome = np.where(frame.age > 55, "café", np.where(frame.member, "buy", "leave"))
    return frame.assign(outcome=outcome)


@pytest.fixture
def real():
    """The folder of tables whose rewards are not labels."""
    if not (SHARED / "data" / "real").is_dir():
        pytest.skip("needs ../shared/data/real")
    return SHARED / "data" / "real"


@pytest.fixture
def simulated():
    """`draw(kind, seed)`: a log, and a function that gives any policy's true value."""
    if not (SHARED / "simulated_logs.py").exists():
        pytest.skip("needs ../shared/simulated_logs.py")
    return runpy.run_path(SHARED / "simulated_logs.py")["draw"]


@pytest.fixture
def offers():
    """A uniform log of three offers. The old like tea, and members like cake more."""
    rng, n = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "age": rng.uniform(18, 80, n).round(3),
            "member": rng.choice([True, False], n),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(999, size=n), "D"),
            "city": rng.choice(["Zürich", "São Paulo"], n),
            "shown": rng.choice(["cake", "café", "tea"], n),
        }
    )
    liked = np.where(frame.member, "cake", np.where(frame.age > 50, "tea", "café"))
    return frame.assign(bought=rng.random(n) < 0.1 + 0.6 * (frame.shown == liked), p=1 / 3)
