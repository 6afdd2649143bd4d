"""Stored runs as one long table, with a row for each round."""

import re
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench.errors import BenchError
from bandit_bench.execution.store import Run
from bandit_bench.report.groups import arrange
from bandit_bench.report.tables import with_settings

_STEPS = ("round", "row", "arm", "reward", "regret", "seconds")


def rounds(runs: list[Run]) -> pd.DataFrame:
    """Text is categorical, since a million rounds would otherwise repeat it."""
    played = [run for run in runs if "arm" in run.steps]
    if not played:
        raise BenchError("no run there has its rounds: offline runs and digests keep only curves")
    played = [run for panel in arrange(played) for group in panel.groups for run in group.runs]
    lengths = [len(run.steps["arm"]) for run in played]

    frame = pd.DataFrame(with_settings(run.header, dict.fromkeys(_STEPS)) for run in played)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(_hashable).astype("category")
    frame = frame.take(np.arange(len(played)).repeat(lengths)).reset_index(drop=True)

    def joined(name: str) -> Any:
        return np.concatenate(
            [r.steps.get(name, np.full(len(r.steps["arm"]), np.nan)) for r in played]
        )

    labels = [_typed(run.header.arms) for run in played]
    codes, names = pd.Series([label for each in labels for label in each]).factorize()
    firsts = np.cumsum([0, *map(len, labels[:-1])]).repeat(lengths)
    arms = pd.Series(pd.Categorical.from_codes(codes[firsts + joined("arm")], names))
    return frame.assign(
        round=np.concatenate([np.arange(1, length + 1) for length in lengths]),
        row=pd.array(joined("row"), "Int64"),
        arm=arms.astype(names.dtype) if names.dtype.kind == "i" else arms,
        **{name: joined(name).astype(np.float64) for name in ("reward", "regret", "seconds")},
    )


def _hashable(value: Any) -> Any:
    return str(value) if isinstance(value, list | dict) else value


def _typed(labels: list[str]) -> list[Any]:
    """Whole numbers, if each would be written the same way again."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in labels)
    return [*map(int, labels)] if whole else labels
