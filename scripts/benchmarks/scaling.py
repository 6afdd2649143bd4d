"""How time and memory grow, what every algorithm costs, and what surrounds the loop."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import bandit_bench
from bandit_bench.config.library import Library, read_yaml
from bandit_bench.config.settings import Mode
from bandit_bench.data.load import load
from bandit_bench.errors import BenchError
from benchmarks.measure import Row, command, job, loop

_SHAPES = [(2, 5), (100, 5), (2, 2000)]  # arms, features
_SURVEY_ROUNDS = 1000


def _row(what: str, first: float, second: float, unit: str = "s") -> Row:
    figures = f"{first:.2f} {unit} against {second:.2f} {unit}"
    return {"what": what, "measured": figures, "ratio": f"{first / second:.2f}"}


def growth() -> Iterator[Row]:
    long, short = (loop(f"data=covertype rounds={n}")["seconds"] for n in (150_000, 15_000))
    yield _row("Covertype, 150,000 rounds against 15,000", long, short)
    long, short = (
        loop(f"data=covertype rounds={n}", "offline")["seconds"] for n in (150_000, 15_000)
    )
    yield _row("NeuraLCB on Covertype, 150,000 records against 15,000", long, short)
    for data in ("statlog", "mnist"):
        offline, online = (
            loop(f"data={data}", mode, 3)["seconds"] for mode in ("offline", "online")
        )
        yield _row(f"NeuraLCB against online Neural-LinUCB on {data}", offline, online)

    with tempfile.TemporaryDirectory() as out:
        one, two = (_through_python(out, jobs=jobs) for jobs in (1, 2))
    yield _row("ten seeds of Statlog through Python, one worker against two", one, two)
    for words in ("data=statlog", "data=statlog protocol=paper rounds=6000"):
        one, two = (command(f"run {words} jobs={jobs}")[0] for jobs in (1, 2))
        yield _row(f"the command `run {words}`, one worker against two", one, two)

    for data in ("statlog", "magic", "covertype", "mnist"):
        peak = command(f"run -m data={data} seeds=1 protocol=paper,tuned algo.steps=20")[1]
        yield {"what": f"largest process, {data}, both protocols", "measured": f"{peak:.2f} GiB"}
    seconds, peak = command("run data=covertype rounds=581012 seeds=1")
    yield {"what": "all 581,012 rows of Covertype", "measured": f"{peak:.2f} GiB, {seconds:.0f} s"}


def _through_python(out: str, **settings: object) -> float:
    began = time.perf_counter()
    bandit_bench.run(out=out, quiet=True, **settings)
    return time.perf_counter() - began


def _random_table(path: Path, arms: int, features: int, rows: int) -> None:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, features)).astype(np.float32)
    labels = np.tanh(x @ rng.standard_normal((features, arms)) / features**0.5).argmax(axis=1)
    labels[:arms] = np.arange(arms)
    pd.DataFrame(x).add_prefix("x").assign(y=labels).to_parquet(path)


def survey() -> Iterator[Row]:
    """Under `paper`, a training is cut from 1,000 steps to 20; its time is in proportion."""
    files = {name: read_yaml(path) for name, path in Library().files("algo").items()}
    with tempfile.TemporaryDirectory() as folder:
        for arms, features in _SHAPES:
            _random_table(Path(folder, f"{arms}x{features}.parquet"), arms, features, 1250)
        modes: tuple[Mode, ...] = ("online", "offline")
        for mode, name in ((m, name) for m in modes for name, file in files.items() if m in file):
            row = {"algorithm": f"{name} ({mode})"}
            for arms, features in _SHAPES:
                data = f"data=file data.path={folder}/{arms}x{features}.parquet data.label=y"
                words = f"algo={name} {data} rounds={_SURVEY_ROUNDS}"
                cells = [_cell(f"{words} protocol={p}", mode) for p in ("tuned", "paper")]
                row[f"K={arms}, d={features:,}"] = " / ".join(cells)
            yield row


def _cell(words: str, mode: Mode) -> str:
    params = job(words, mode).settings.algo.params
    if "protocol=paper" in words and "steps" in params:
        words += " algo.steps=20 algo.start=0"
    try:
        return f"{loop(words, mode)['seconds']:.2f}"
    except BenchError:
        return "refused"


def overheads() -> Iterator[Row]:
    def row(what: str, seconds: float) -> Row:
        return {"what": what, "seconds": f"{seconds:.2f}"}

    for words in ("--help", "list", "run algo.alhpa=1", "run algo=linubc"):
        yield row(words, min(command(words, False, False)[0] for _ in range(3)))
    for words in (
        "run algo=linucb data=statlog",
        "run algo=neural_linucb data=statlog",
        "run algo=neural_linucb data=mnist",
        "offline algo=neuralcb data=statlog",
    ):
        yield row(f"{words} (ten seeds)", command(words)[0])
    for data in ("covertype", "mnist"):
        settings, began = job(f"data={data} data.encoding=unit").settings, time.perf_counter()
        load(settings.data)
        yield row(f"loading {data}", time.perf_counter() - began)
    with tempfile.TemporaryDirectory() as out:
        _through_python(out, algo="linucb", seeds=1)
        yield row(
            "bandit_bench.run(algo='linucb') (ten seeds)", _through_python(out, algo="linucb")
        )
        yield row("bandit_bench.run() (ten seeds)", _through_python(out))
    with tempfile.TemporaryDirectory() as out:
        bandit_bench.run("algo.alpha=0.1,0.3,1,3", algo="linucb", seeds=250, out=out, quiet=True)
        yield row("report on 1,000 runs of 15,000 rounds", command(f"report {out}", False)[0])
