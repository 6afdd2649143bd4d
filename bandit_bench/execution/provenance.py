"""What computed a run: the libraries and the hardware."""

import functools
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import bandit_bench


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

    from bandit_bench.engine.torch_backend import open_device

    opened = open_device(device)
    return f", {torch.cuda.get_device_name(opened) if opened.type == 'cuda' else device}"
