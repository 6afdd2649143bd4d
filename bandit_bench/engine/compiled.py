"""Numba, set up once for the loops that run every round or every step."""

import contextlib
from collections.abc import Callable
from typing import Any, cast

import numba

from bandit_bench.machine import cache_folder


def compiled[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Compiles on first use, and keeps the machine code in the user's cache folder."""
    # Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
    jitted = numba.njit(fastmath={"reassoc", "contract"}, error_model="numpy", **options)(function)
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder() / "compiled")
    # With nowhere to write, each process compiles anew. NUMBA_DISABLE_JIT leaves a plain function.
    with contextlib.suppress(RuntimeError, AttributeError):
        cast(Any, jitted).enable_caching()
    config.CACHE_DIR = previous
    return cast(F, jitted)


def allocation_free[F: Callable[..., Any]](function: F) -> F:
    """`compiled`, for a function that makes no array. It then counts no references to its views,
    which on narrow features takes longer than the arithmetic."""
    return compiled(function, _nrt=False)


def for_types_of[F: Callable[..., Any]](function: F, *arguments: Any) -> F:
    """A compiled function that trusts every call to have these types. On small arrays, looking
    at the types is nearly half of a call."""
    if numba.config.DISABLE_JIT:
        return function
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))
