"""What computed a run: the source, the libraries and the hardware."""

import functools
import hashlib
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import bandit_bench
from bandit_bench.runner.user_code import PACKAGE, source_of


@functools.cache
def _own_source() -> bytes:
    files = sorted(f for f in PACKAGE.rglob("*.py") if f.relative_to(PACKAGE).parts[0] != "report")
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def source_hash(user_objects: list[Any]) -> str:
    sources = [_own_source(), *map(source_of, user_objects)]
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


@functools.cache
def environment(device: str) -> dict[str, Any]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "torch")}
    return {
        "version": bandit_bench.__version__,
        "libraries": {"python": platform.python_version()} | libraries,
        "hardware": _processor() + _accelerator(device),
    }


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return f"{found[1] if found else platform.processor()} ({platform.machine()})"


def _accelerator(device: str) -> str:
    if device == "cpu":
        return ""
    import torch

    from bandit_bench.models.torch_backend import open_device

    opened = open_device(device)
    return f", {torch.cuda.get_device_name(opened) if opened.type == 'cuda' else device}"
