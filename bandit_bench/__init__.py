"""A benchmark harness for neural contextual bandits. docs/own-algorithm.md shows it in use."""

from typing import TYPE_CHECKING, Any

__version__ = "0.6.0"
__all__ = [
    "BenchError", "LearnedPolicy", "evaluate", "learn", "load_policy", "load_results",
    "load_rounds", "offline", "run", "tune",
]  # fmt: skip

if TYPE_CHECKING:
    from bandit_bench.api import (
        LearnedPolicy,
        evaluate,
        learn,
        load_policy,
        load_results,
        load_rounds,
        offline,
        run,
        tune,
    )
    from bandit_bench.errors import BenchError


def __getattr__(name: str) -> Any:
    """Imports the interface on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bandit_bench import api

    return getattr(api, name)
