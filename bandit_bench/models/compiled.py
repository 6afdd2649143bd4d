"""Numba, set up once for the loops that run every round or every step."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from bandit_bench.machine import cache_folder

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compiles on first use, and keeps the machine code in the user's cache folder."""
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder() / "compiled")
    try:
        # Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
        jit = numba.njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
        return cast(F, jit(function))
    finally:
        config.CACHE_DIR = previous
