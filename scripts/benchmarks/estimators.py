"""`evaluate` beside Open Bandit Pipeline, and its memory on a long log."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import bandit_bench
from bandit_bench.evaluation.estimates import Evidence, estimate_value
from benchmarks.measure import Row, command, peak_memory, peer, times

_ARMS = 5
_COLUMNS = {"action": "arm", "reward": "reward", "propensity": "p"}
_NAMES = {"direct": "dm", "ips": "ipw", "snips": "snipw", "value": "sndr"}  # ours, and obp's


def _log(rows: int) -> pd.DataFrame:
    """Ten columns of context, an uneven behaviour, and the arm of a candidate."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, 10))
    usual, strays = x[:, :_ARMS].argmax(axis=1), rng.random(rows) < 0.5
    arms = np.where(strays, rng.integers(_ARMS, size=rows), usual)
    rewards = rng.random(rows) < 1 / (1 + np.exp(1 - x[np.arange(rows), _ARMS + arms]))
    outcomes = {"arm": arms, "reward": 1 * rewards, "p": 0.5 / _ARMS + 0.5 * (arms == usual)}
    plan = x[:, _ARMS:].argmax(axis=1)
    return pd.DataFrame(x).add_prefix("x").assign(**outcomes, plan=plan)


def estimators() -> Iterator[Row]:
    log = _log(1_000_000)
    arms, plan, rewards, p = (log[name].to_numpy() for name in ("arm", "plan", "reward", "p"))
    x, rows = log.iloc[:, :10].to_numpy(), np.arange(len(log))
    predicted = 0.3 + 0.1 * np.tanh(x[:, _ARMS:])  # any model will do, if both sides have it
    arrays = {"x": x, "arms": arms, "rewards": rewards, "p": p, "plan": plan}
    theirs = peer("peer_estimates.py", "obp", predicted=predicted, **arrays)

    def given_the_model() -> Row:
        own = predicted[rows, arms], predicted[rows, plan]
        return estimate_value(Evidence(1.0 * rewards, p, 1.0 * (plan == arms), *own, (0, 1)))

    def whole() -> Row:
        return bandit_bench.evaluate("plan", data=log, quiet=True, **_COLUMNS)

    for what, ours, key in (
        ("estimates and intervals, given the model's predictions", given_the_model, "given"),
        ("all of it, with a reward model cross-fitted in three folds", whole, "whole"),
    ):
        seconds = []
        for _ in range(3):
            began, result = time.perf_counter(), ours()
            seconds.append(time.perf_counter() - began)
        same_model = key == "given"
        names = _NAMES.keys() - ([] if same_model else ["direct"])
        gap = max(abs(result[name] - theirs[key][_NAMES[name]]) for name in names)
        yield {
            "what": what,
            "obp, s": f"{theirs[key]['seconds']:.1f}",
            "ours, s": f"{np.median(seconds):.2f}",
            "faster by": times(theirs[key]["seconds"], float(np.median(seconds))),
            "note": f"{'all' if same_model else 'the weighted'} estimates agree within {gap:.0e}",
        }

    with tempfile.TemporaryDirectory() as folder:
        _log(10_000_000).to_parquet(path := Path(folder, "log.parquet"))
        words = " ".join(f"data.{key}={name}" for key, name in _COLUMNS.items())
        words = f"evaluate policy=plan data.path={path} {words}"
        yield {
            "what": "the command on ten million rows",
            "ours, s": f"{command(words):.1f}",
            "note": f"{peak_memory(words):.2f} GiB at the most",
        }
