"""What every algorithm costs on tables that nothing was tuned to, through both interfaces."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import bandit_bench
from bandit_bench.config.files import read_yaml
from bandit_bench.config.library import Library
from bandit_bench.config.settings import Mode
from benchmarks.measure import Row, command, job

_SHAPES = list(itertools.product((2, 100), (5, 2000)))  # arms, features
_ROUNDS = 1000


def survey() -> Iterator[Row]:
    files = {name: read_yaml(path) for name, path in Library().files("algo").items()}
    modes: tuple[Mode, ...] = ("online", "offline")
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            f"K={arms}, d={features:,}": _random_table(Path(folder), arms, features)
            for arms, features in _SHAPES
        }
        for mode, name, protocol in itertools.product(modes, files, ("tuned", "paper")):
            if mode in files[name] and (protocol == "tuned" or "paper" in files[name][mode]):
                words = f"algo={name} protocol={protocol} rounds={_ROUNDS} seeds=1"
                row = {"algorithm": f"{name} ({mode})", "protocol": protocol}
                yield row | {
                    shape: _cell(f"{words} {data}", mode) for shape, data in tables.items()
                }


def _random_table(folder: Path, arms: int, features: int) -> str:
    """Returns the settings that name it."""
    rng, path = np.random.default_rng(0), folder / f"{arms}x{features}.parquet"
    x = rng.standard_normal((_ROUNDS * 5 // 4, features)).astype(np.float32)
    labels = np.tanh(x @ rng.standard_normal((features, arms)) / features**0.5).argmax(axis=1)
    labels[:arms] = np.arange(arms)
    pd.DataFrame(x).add_prefix("x").assign(y=labels).to_parquet(path)
    return f"data=file data.path={path} data.label=y"


def _cell(words: str, mode: Mode) -> str:
    """Seconds for the loop alone, for the Python call, and for the command."""
    if "protocol=paper" in words and "steps" in job(words, mode).settings.algo.arguments:
        words += " algo.steps=20 algo.start=0"
    verb = "run" if mode == "online" else "offline"
    whole = command(f"{verb} {words}")
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        summary = getattr(bandit_bench, verb)(*words.split(), out=out, quiet=True)
        call = time.perf_counter() - began
    return f"{summary.seconds[0]:.2f} / {call:.1f} / {whole:.1f}"
