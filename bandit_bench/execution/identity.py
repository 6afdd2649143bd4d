"""A hash of the code that computes a run: ours and the user's, less comments and docstrings."""

import ast
import contextlib
import dis
import functools
import hashlib
import inspect
import io
import sys
import sysconfig
import uuid
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from bandit_bench import machine, scratch
from bandit_bench.errors import BenchError

_PACKAGE = Path(__file__).resolve().parents[1]
_DRAWING = ("report", "studies")  # these read runs, and change none
_RECORDED = {"bandit_bench", "numpy", "scipy", "numba", "torch", *sys.stdlib_module_names}
_UNUSED = {  # of a class
    "__doc__", "__dict__", "__weakref__", "__firstlineno__", "_abc_impl",
    "__annotate_func__", "__annotations_cache__",
}  # fmt: skip


def source_hash(user_objects: list[Any]) -> str:
    return _hash(f"{_own_source()}{_fingerprint(user_objects)}".encode())


def code_hash(user_objects: list[Any]) -> str:
    """Of a user's code alone."""
    return _fingerprint(user_objects)


def describe(value: Any) -> str:
    """A name for a setting that JSON cannot hold. An instance's changes with its state and code."""
    if is_code(value):
        return f"{value.__module__}.{value.__qualname__}"
    return f"{type(value).__name__}#{_fingerprint(value)[:8]}"


def is_code(value: Any) -> bool:
    return inspect.isclass(value) or inspect.isfunction(value)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@functools.cache
def _own_source() -> str:
    """Parsing takes a fifth of a second, so the result is kept, under the hash of the text."""
    files = sorted(
        f for f in _PACKAGE.rglob("*.py") if f.relative_to(_PACKAGE).parts[0] not in _DRAWING
    )
    texts = [file.read_bytes() for file in files]
    kept = machine.cache_folder() / "sources" / _hash(b"".join(texts))
    with contextlib.suppress(OSError):
        return kept.read_text("ascii")
    result = _hash("".join(_parsed(text)[0] for text in texts).encode())
    with contextlib.suppress(OSError, BenchError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with scratch.atomically(kept) as partial:
            partial.write_text(result, "ascii")
    return result


@functools.lru_cache(maxsize=4096)
def _parsed(text: bytes) -> tuple[str, list[tuple[int, str]]]:
    """A hash of what a module does, and the (level, name) of all that it may import."""
    tree, imports = ast.parse(text), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            del node.body[: ast.get_docstring(node, clean=False) is not None]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            imports += [(level, f"{module}.{a.name}" if module else a.name) for a in node.names]
    return _hash(ast.unparse(tree).encode()), imports


def _module_source(module: ModuleType) -> list[str]:
    """The module and all that it imports, but for other installed packages."""
    top = module.__name__.partition(".")[0]
    found: dict[Path, str] = {}

    def add(file: Path) -> None:
        if file in found:
            return
        text, imports = file.read_bytes(), list[tuple[int, str]]()
        found[file] = _hash(text)
        with contextlib.suppress(SyntaxError, ValueError):  # compiled, or broken and unused
            found[file], imports = _parsed(text)
        for level, name in imports:
            first = name.partition(".")[0]
            if level or first not in _RECORDED:
                for each in _files_of(name, [str(file.parents[level - 1])] if level else sys.path):
                    if level or first == top or not _is_installed(each):
                        add(each)

    if top not in _RECORDED and (own := _file(module)):
        for file in [own, *_files_of(module.__name__, sys.path)]:
            add(file)
    return sorted(found.values())


def _files_of(name: str, folders: list[str]) -> Iterator[Path]:
    """The files that importing a dotted name would run. Nothing is imported."""
    first, _, rest = name.partition(".")
    if spec := PathFinder.find_spec(first, folders):
        yield from [Path(spec.origin)] if spec.origin and Path(spec.origin).is_file() else []
        if rest and spec.submodule_search_locations:
            yield from _files_of(rest, [str(Path(folder, first)) for folder in folders])


def _file(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file) if file and Path(file).is_file() else None


def _is_installed(file: Path) -> bool:
    return "site-packages" in file.parts or file.is_relative_to(sysconfig.get_path("purelib"))


def _fingerprint(value: Any) -> str:
    try:
        _Fingerprint(stream := io.BytesIO()).dump(value)
    except Exception:  # it holds something that cannot be compared, so it equals no other
        return uuid.uuid4().hex
    return _hash(stream.getvalue())


class _Fingerprint(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles an object with all that it reaches, and with its code in place of the code's name."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self._seen: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, str):  # by value, however equal strings are shared
            return value.encode(errors="surrogatepass")
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            return [value.detach().cpu().tolist()]  # pickles of equal tensors differ
        if isinstance(value, CodeType):
            steps = [(i.opname, i.argval) for i in dis.get_instructions(value) if i.opname != "NOP"]
            return [value.co_varnames, steps]
        if isinstance(value, ModuleType):
            return [value.__name__, _module_source(value)]
        if not is_code(value):
            return None
        module, name = sys.modules.get(value.__module__), describe(value)
        if id(value) in self._seen or name.partition(".")[0] in _RECORDED:
            return [name]
        self._seen.add(id(value))
        if _file(module) and "<" not in name:
            return [name, module]
        # Made in a notebook or inside a function, so no file tells the whole of it.
        if inspect.isclass(value):
            own = [item for item in vars(value).items() if item[0] not in _UNUSED]
            return [name, module, value.__bases__, own]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = [value.__globals__.get(each) for each in _names(value.__code__)]
        return [module, value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]


def _names(code: CodeType) -> list[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    own = [i.argval for i in dis.get_instructions(code) if i.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return [*own, *(name for names in inner for name in names)]
