"""Prints the table in docs/results.md on why regret on MNIST varies between seeds."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import bandit_bench
from bandit_bench.execution import store
from bandit_bench.report.formats import as_markdown

_BARE = "data.encoding=pixels algo.rescale=false algo.restart=0 algo.relevance=false algo.lam=1"
_SETTINGS = {
    "Neural-LinUCB on pixels, without rescaling, shrinking or relevance; α=0.1": (
        f"{_BARE} algo.alpha=0.1"
    ),
    "the same with α=0.3": f"{_BARE} algo.alpha=0.3",
    "Neural-LinUCB's default": "",
    "NeuralUCB's default": "algo=neural_ucb",
}


def _last_first_success(run: store.Run) -> int:
    """The round by which every arm has paid once, or the run's length if one never does."""
    arms, paid = run.steps["arm"], run.steps["reward"] > 0
    firsts = (np.flatnonzero(paid & (arms == arm)) + 1 for arm in range(len(run.header.arms)))
    return int(max(rounds.min(initial=len(arms)) for rounds in firsts))


def _row(name: str, words: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as out:
        same = {"data": "mnist", "rounds": 10_000, "first_seed": 1000, "seeds": 20}
        bandit_bench.run(*words.split(), out=out, quiet=True, **same)
        runs = [store.read(path)[0] for path in Path(out).glob("raw/*.parquet")]
    regrets = np.array([run.measures["regret"] for run in runs])
    waits = np.array([_last_first_success(run) for run in runs])
    return {
        "setting": name,
        "regret (standard deviation)": f"{regrets.mean():,.0f} ({regrets.std(ddof=1):,.0f})",
        "round by which every arm has paid (worst)": f"{np.median(waits):,.0f} ({waits.max():,})",
        "correlation of the two": f"{np.corrcoef(regrets, waits)[0, 1]:.2f}",
    }


if __name__ == "__main__":
    print(as_markdown(pd.DataFrame([_row(*setting) for setting in _SETTINGS.items()])))
