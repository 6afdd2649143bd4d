"""Prints the table in docs/worlds.md: 500 made-up items, with and without their features."""

import tempfile

import numpy as np
import pandas as pd

import bandit_bench
from bandit_bench.report.formats import as_markdown
from bandit_bench.report.statistics import interval

ITEMS, USERS, TRAITS = 500, 5000, 5
ALGOS = "linucb,lin_ts,neural_greedy,neural_linucb"


def main() -> None:
    rng = np.random.default_rng(0)
    tastes, traits = rng.normal(size=(USERS, TRAITS)), rng.normal(size=(ITEMS, TRAITS))
    ratings = np.tanh(tastes @ traits.T / TRAITS) + 0.3 * traits[:, 0] / TRAITS**0.5
    names = [f"item{number}" for number in range(ITEMS)]
    table = pd.DataFrame(tastes).add_prefix("taste").join(pd.DataFrame(ratings, columns=names))
    items = pd.DataFrame(traits, pd.Index(names, name="item")).add_prefix("trait")

    columns = {}
    for title, given in (("without items", None), ("with items", items)):
        with tempfile.TemporaryDirectory() as out:
            same = {"data": table, "rewards": names, "seeds": 5, "out": out, "quiet": True}
            runs = bandit_bench.run(f"algo={ALGOS}", items=given, **same).groupby("algo")
        columns[title] = runs.regret_percent.agg(lambda percent: str(interval(percent)))
    print(as_markdown(pd.DataFrame(columns).reset_index()))


if __name__ == "__main__":
    main()
