"""What the other kinds of world cost beside a table, and replay beside other libraries' replay."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import bandit_bench
from bandit_bench.execution.runs import perform, streams
from benchmarks.measure import Row, command, job, peer, times

_ALGOS = ("neural_linucb", "neural_ucb", "linucb")
_LATE = ("delay=1", "delay=48", "delay=1000", "every=10", "every=500")
_RECORDS = 1_000_000


def worlds() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        pairs = {f"data={name}": _table_like(name, folder) for name in ("wheel", "linear", "flat")}
        pairs["data=mushroom_risk rounds=8124"] = "data=mushroom"
        for words in ("data.pay=[0.3,0.7]", "data.switch=1000", *(f"feedback.{x}" for x in _LATE)):
            pairs[words] = "data=statlog"
        for words, table in pairs.items():
            beside = "a random table of its size" if "path" in table else table
            yield {"settings": words, "beside": beside} | {
                algo: _ratio(f"algo={algo} {words}", f"algo={algo} {table}") for algo in _ALGOS
            }


def _table_like(name: str, folder: str) -> str:
    """Returns the settings that name it."""
    problem, rng = job(f"data={name}").settings.world.problem(15_000), np.random.default_rng(0)
    x = rng.standard_normal((problem.rounds, problem.features))
    labels = rng.integers(problem.arms, size=len(x))
    pd.DataFrame(x).add_prefix("x").assign(y=labels).to_parquet(path := f"{folder}/{name}.parquet")
    return f"data=file data.path={path} data.label=y data.encoding=standard"


def _ratio(*words: str) -> str:
    """Of whole runs, with the drawing of the world: the best of three turns each."""
    jobs, seconds = [job(each).settings for each in words], np.zeros((3, 2))
    for turn, side in np.ndindex(seconds.shape):
        began = time.perf_counter()
        perform(jobs[side], 0)
        seconds[turn, side] = time.perf_counter() - began
    return f"{seconds[:, 0].min() / seconds[:, 1].min():.2f}"


def replay() -> Iterator[Row]:
    bandit = job("data=logistic").settings.world.draw(_RECORDS, streams(0)[0])
    arms = np.random.default_rng(0).integers(bandit.arms, size=_RECORDS)
    rewards = np.array([bandit.pull(t, arm) for t, arm in enumerate(arms.tolist())])
    log = pd.DataFrame(bandit.contexts).add_prefix("x").assign(arm=arms, reward=rewards)
    with tempfile.TemporaryDirectory() as folder:
        log.to_parquet(path := Path(folder, "log.parquet"))
        words = f"algo=linucb data=log data.path={path} data.action=arm data.reward=reward"
        words += " data.encoding=standard algo.lam=1 algo.alpha=0.1 seeds=1"
        settings, whole = job(words).settings, command(f"run {words}")
        runs = [bandit_bench.run(*words.split(), out=folder, quiet=True) for _ in range(3)]
    ours = pd.concat(runs).sort_values("seconds").iloc[1]
    x = settings.world.contexts(np.arange(_RECORDS))[:]
    for name in ("coba", "contextualbandits", "contextualbandits, in batches of ten"):
        theirs = peer("peer_replays.py", name, x=x, arms=arms, rewards=rewards, alpha=ours.alpha)
        yield {
            "peer": name,
            "its seconds": f"{theirs['seconds']:.1f}",
            "its value": f"{theirs['value']:.4f}",
            "our seconds": f"{ours.seconds:.2f}",
            "our value": f"{ours.value:.4f}",
            "faster by": times(theirs["seconds"], ours.seconds),
            "our whole command, s": f"{whole:.1f}",
        }
