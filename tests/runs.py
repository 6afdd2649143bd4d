"""Runs with made-up numbers, for the tests of the store and the report."""

import numpy as np

from bandit_bench.execution.store import Header, Run


def made_up(algo, seed=0, regrets=(1.0,) * 10, changed=None, measures=None, **config):
    changed = changed or {}
    config = {
        "algo": {"name": algo, "m": 100, "L": 2, "start": 0} | changed,
        "data": {"name": "statlog", "encoding": "unit"},
        "behaviour": None,
        "mode": "online",
        "protocol": "paper",
        "rounds": len(regrets),
        "device": "cpu",
        "lookahead": True,
        "implementation": "fast",
        "tag": None,
    } | config
    about = {
        "version": "0",
        "libraries": {},
        "hardware": "none",
        "command": "none",
        "workers": 1,
        "notes": [],
        "changed": {f"algo.{key}": value for key, value in changed.items()},
    }
    times = dict.fromkeys(("seconds", "select_seconds", "update_seconds", "train_seconds"), 1.0)
    steps = {"arm": np.zeros(len(regrets), np.int32), "regret": np.array(regrets, float)}
    header = Header(config, "table", "source", seed, ["a", "b"], about)
    return Run(header, {"regret": float(np.sum(regrets))} | times | (measures or {}), steps)


def seeds(algo, totals, **options):
    return [made_up(algo, seed, [total], **options).thinned() for seed, total in enumerate(totals)]
