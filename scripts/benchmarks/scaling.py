"""How time and memory grow, and what surrounds the loop."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import bandit_bench
from benchmarks.measure import Row, command, job, loop, peak_memory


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
    one, two = _by_workers(lambda jobs: command(f"run {jobs=}"))
    yield _row("the command on ten seeds of Statlog, one worker against two", one, two)

    for data in ("statlog", "mnist"):
        peak = peak_memory(f"run -m data={data} seeds=1 protocol=paper,tuned algo.steps=20")
        yield {"what": f"largest process, {data}, both protocols", "measured": f"{peak:.2f} GiB"}
    peak = peak_memory("run data=covertype rounds=581012 seeds=1")
    yield {"what": "all 581,012 rows of Covertype", "measured": f"{peak:.2f} GiB"}


def _by_workers(seconds: Callable[[int], float]) -> list[float]:
    """With one worker and with two, in turns: the median of three."""
    turns = [(seconds(1), seconds(2)) for _ in range(3)]
    return [statistics.median(each) for each in zip(*turns, strict=True)]


def _through_python(out: str, **settings: object) -> float:
    began = time.perf_counter()
    bandit_bench.run(out=out, quiet=True, **settings)
    return time.perf_counter() - began


def overheads() -> Iterator[Row]:
    def row(what: str, seconds: float) -> Row:
        return {"what": what, "seconds": f"{seconds:.2f}"}

    for words in ("--help", "list", "run algo.alhpa=1", "run algo=linubc"):
        yield row(words, min(command(words, False, False) for _ in range(3)))
    for words in (
        "run algo=linucb data=statlog",
        "run algo=neural_linucb data=statlog",
        "run algo=neural_linucb data=mnist",
        "offline algo=neuralcb data=statlog",
    ):
        yield row(f"{words} (ten seeds)", command(words))
    for data in ("covertype", "mnist"):
        settings, began = job(f"data={data} data.encoding=unit").settings, time.perf_counter()
        settings.world.read()
        yield row(f"loading {data}", time.perf_counter() - began)
    with tempfile.TemporaryDirectory() as out:
        first, began = "import bandit_bench; bandit_bench.run(algo='linucb')", time.perf_counter()
        subprocess.run([sys.executable, "-c", first], cwd=out, capture_output=True, check=True)
        yield row(f"a script: {first}", time.perf_counter() - began)
        _through_python(out, algo="linucb")
        yield row("that call again (ten seeds)", _through_python(out, algo="linucb"))
        yield row("a later bandit_bench.run() (ten seeds)", _through_python(out))
