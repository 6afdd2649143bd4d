"""A user's classes: finding them, checking their interface, and seeding what they draw from."""

import contextlib
import importlib
import inspect
import random
import sys
import traceback
from annotationlib import Format
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bandit_bench.errors import BenchError

PACKAGE = Path(__file__).resolve().parent


def their_traceback(error: BaseException) -> str:
    """The traceback from the first frame that is not ours."""
    summary = traceback.TracebackException.from_exception(error)
    theirs = [
        frame
        for frame in summary.stack
        if not frame.filename.startswith((str(PACKAGE), "<frozen", str(importlib.__path__[0])))
    ]
    summary.stack[:] = theirs or summary.stack
    return "".join(summary.format()).rstrip()


def locate(target: Any, setting: str) -> Any:
    """The object that a dotted path names. Modules are looked for in the working folder too."""
    if not isinstance(target, str):
        return target
    module_name, _, name = target.rpartition(".")
    if not module_name or not all(part.isidentifier() for part in target.split(".")):
        raise BenchError(f"{setting}={target} must look like my_module.MyClass")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(
            f"{error.name}."
        ):
            raise BenchError(
                f"{setting}={target}: there is no module {module_name!r} here or installed"
            ) from None
        raise BenchError(f"importing {module_name} failed:\n{their_traceback(error)}") from None
    if not callable(getattr(module, name, None)):
        raise BenchError(f"{setting}={target}: the module {module_name} has no class {name!r}")
    return getattr(module, name)


def is_ours(target: Any) -> bool:
    name = target if isinstance(target, str) else getattr(target, "__module__", "")
    return str(name).startswith("bandit_bench.")


def check_interface(
    target: Any,
    params: dict[str, Any],
    methods: tuple[str, ...],
    first: tuple[str, ...] = ("problem", "rng"),
) -> None:
    """It must have these methods, and take the `first` arguments and then the params."""
    name = getattr(target, "__name__", str(target))
    for method in methods if inspect.isclass(target) else ():
        if not callable(getattr(target, method, None)):
            raise BenchError(f"{name} has no method {method!r}; it needs {' and '.join(methods)}")
    try:
        _signature(target).bind(*first, **params)
    except TypeError as error:
        raise BenchError(f"cannot call {name}({', '.join(first)}, **params): {error}") from None


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    """Its annotations may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def require_offered(policy: type, method: str) -> None:
    """Raises unless this method can be told which arms are on offer."""
    try:
        _signature(getattr(policy, method)).bind("self", "context", "offered")
    except TypeError:
        context = "context" if method == "select" else "contexts"
        raise BenchError(
            f"the arms on offer vary in this data, and {policy.__name__}.{method} cannot be told "
            f"which they are: write it as {method}(self, {context}, offered)"
        ) from None


@contextlib.contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Makes code that draws from `random`, `np.random` or torch repeatable all the same."""
    import numpy as np

    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
