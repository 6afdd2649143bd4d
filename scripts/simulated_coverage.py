"""Prints the tables of docs/estimates.md, from logs whose truth is known.

    simulated_coverage.py intervals|learning MODULE.py [logs] [first seed] [kind ...]

The module has ROWS, whose keys are the kinds of log, and draw(kind, seed), which returns a log with
the columns arm, reward and p, and a function that gives any policy's true value.
"""

import runpy
import sys
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import bandit_bench
from bandit_bench.report.formats import as_markdown
from bandit_bench.report.statistics import number

ESTIMATED = "uneven, with estimated propensities"
LEARNERS = ("neuralcb", "neural_greedy", "lin_lcb")


def drawn(path: str, kind: str, seed: int) -> tuple[dict[str, Any], Any]:
    """The settings that name a log, and its function for the truth."""
    log, truth = runpy.run_path(path)["draw"](kind.partition(",")[0], seed)
    given = (
        {"data": log.drop(columns="p")} if kind == ESTIMATED else {"data": log, "propensity": "p"}
    )
    return given | {"action": "arm", "reward": "reward", "quiet": True}, truth


def one_interval(path: str, kind: str, seed: int) -> dict[str, Any]:
    log, truth = drawn(path, kind, seed)
    policy = bandit_bench.learn("data.encoding=standard", algo="lin_lcb", **log)
    rows = log["data"]
    # No interval can know of a loss that the whole log lacks.
    shown = kind != "rare_losses" or rows.arm[rows.reward < 0].isin(policy.select(rows)).any()
    return policy.estimates | {"truth": truth(policy.select), "counts": shown}


def intervals(path: str, kind: str, seeds: range) -> dict[str, str]:
    runs = pd.DataFrame(Parallel(-1)(delayed(one_interval)(path, kind, seed) for seed in seeds))
    given = runs[runs.value.notna() & runs.counts]
    lift = given.truth - runs.log_mean_reward.mean()
    return {
        "log": kind,
        "refused": f"{runs.value.isna().mean():.1%}",
        "judged": f"{len(given):,}",
        "value covered": f"{given.truth.between(given.value_low, given.value_high).mean():.1%}",
        "median width": number((given.value_high - given.value_low).median()),
        "true value": number(given.truth.mean()),
        "lift covered": f"{lift.between(given.lift_low, given.lift_high).mean():.1%}",
    }


def one_learning(path: str, kind: str, seed: int) -> list[float]:
    log, truth = drawn(path, kind, seed)
    learned = [truth(bandit_bench.learn(algo=algo, **log).select) for algo in LEARNERS]
    arms = range(log["data"].arm.max() + 1)
    return [*learned, np.mean([truth(lambda rows, arm=arm: [arm] * len(rows)) for arm in arms])]


def learning(path: str, kind: str, seeds: range) -> dict[str, str]:
    runs = np.array(Parallel(-1)(delayed(one_learning)(path, kind, seed) for seed in seeds))
    return {"log": kind, "uniform": f"{runs[:, -1].mean():.4g}"} | {
        algo: f"{values.mean():.4g} ({np.sum(values < runs[:, -1])})"
        for algo, values in zip(LEARNERS, runs.T, strict=False)
    }


def main(table: str, path: str, logs: str = "1000", first: str = "0", *kinds: str) -> None:
    row = {"intervals": intervals, "learning": learning}[table]
    seeds = range(int(first), int(first) + int(logs))
    rows = [row(path, kind, seeds) for kind in kinds or [*runpy.run_path(path)["ROWS"], ESTIMATED]]
    print(as_markdown(pd.DataFrame(rows)))


if __name__ == "__main__":
    main(*sys.argv[1:])
