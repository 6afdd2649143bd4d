"""A user's classes: finding them, checking their interface, and hashing their source."""

import ast
import hashlib
import importlib
import inspect
import sys
import traceback
from pathlib import Path
from typing import Any

import cloudpickle

from bandit_bench.errors import BenchError

PACKAGE = Path(__file__).resolve().parents[1]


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


def trunk_of(trunk: Any) -> Any:
    built_in = "bandit_bench.models.convolution.Convolution"
    return locate(built_in if trunk == "conv" else trunk, "algo.trunk")


def describe(value: Any) -> str:
    """A name for a setting that JSON cannot hold, which changes when the value does."""
    if inspect.isclass(value) or inspect.isfunction(value):
        return f"{value.__module__}.{value.__qualname__}"
    state = value
    if hasattr(value, "state_dict"):  # pickles of equal torch modules differ
        state = repr(value), [tensor.cpu().numpy() for tensor in value.state_dict().values()]
    return f"{type(value).__name__}#{hashlib.sha256(cloudpickle.dumps(state)).hexdigest()[:8]}"


def source_of(target: Any) -> bytes:
    """The module that defines `target`, with the modules beside it that it imports."""
    defined = target if inspect.isclass(target) or inspect.isfunction(target) else type(target)
    file = getattr(sys.modules.get(defined.__module__), "__file__", None)
    if file is None or not file.endswith(".py") or not Path(file).is_file():
        return bytes(cloudpickle.dumps(defined))  # as in a notebook
    depth = defined.__module__.count(".") + file.endswith("__init__.py")
    paths = {Path(file)}
    if "site-packages" not in Path(file).parts and not file.startswith(str(PACKAGE)):
        _add_imports(Path(file), Path(file).parents[depth], paths)
    return b"".join(path.read_bytes() for path in sorted(paths))


def _add_imports(file: Path, root: Path, found: set[Path]) -> None:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
        base = file.parents[level - 1] if level else root
        for name in [module, *(f"{module}.{alias.name}" for alias in node.names)]:
            stem = base.joinpath(*name.split("."))
            for path in (Path(f"{stem}.py"), stem / "__init__.py"):
                if path.is_file() and path not in found and not path.is_relative_to(PACKAGE):
                    found.add(path)
                    _add_imports(path, root, found)


def check_interface(target: Any, params: dict[str, Any], methods: tuple[str, ...]) -> None:
    name = getattr(target, "__name__", str(target))
    for method in methods if inspect.isclass(target) else ():
        if not callable(getattr(target, method, None)):
            raise BenchError(f"{name} has no method {method!r}; it needs {' and '.join(methods)}")
    try:
        inspect.signature(target).bind("problem", "rng", **params)
    except TypeError as error:
        raise BenchError(f"cannot call {name}(problem, rng, **params): {error}") from None
