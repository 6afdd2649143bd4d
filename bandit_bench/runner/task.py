"""What is handed to a worker, and what comes back. The parent needs no model to hold these."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bandit_bench.config.settings import Settings
from bandit_bench.envs.source import Source
from bandit_bench.problem import Array

Outcome = tuple[dict[str, Any], dict[str, Array]]  # a run's measures and its steps
Progress = Callable[[int], None]  # is told how many rounds have been played


@dataclass(frozen=True)
class Task:
    settings: Settings
    seed: int
    source: Source | Path  # or the file that the workers share it through


@dataclass(frozen=True)
class Failure:
    cause: str
    fits_workers: int = 0  # if memory was the cause: beside how many workers the run would fit
