"""A saved policy: a zip of JSON and NumPy arrays. docs/architecture.md has the format."""

import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from bandit_bench import __version__
from bandit_bench.decisions.migrations import upgrade
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem
from bandit_bench.parts import Policy
from bandit_bench.parts.policy import Recipe
from bandit_bench.saving import Saved, pack, unpack
from bandit_bench.scratch import atomically
from bandit_bench.user_code import locate

FORMAT = 2
_INDEX = "bandit-bench-policy.json"
_OURS = "bandit_bench.algorithms."


def require_saveable(kind: Any, recipe: Recipe | None, path: Path) -> None:
    """Raises unless a policy of this class and with these parts could be written there."""
    ours = recipe is not None and str(getattr(kind, "__module__", "")).startswith(_OURS)
    if not ours or any(part.code() for part in recipe.each()):  # type: ignore[union-attr]
        raise BenchError(
            "vw, algo.trunk and your own classes cannot be saved, since the file holds no code"
        )
    if not path.parent.is_dir():
        raise BenchError(f"cannot save to {path}: there is no folder {str(path.parent)!r}")
    if os.path.lexists(path) and (path.is_symlink() or not is_policy(path)):
        raise BenchError(f"{path} exists and is not a saved policy: choose another name")


def is_policy(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as file:
            return _INDEX in file.namelist()
    except OSError, zipfile.BadZipFile:
        return False


def write(path: Path, policy: Any, outside: Saved) -> None:
    """`outside` has all that stands between the policy and a user's rows."""
    require_saveable(type(policy), policy.parts if isinstance(policy, Policy) else None, path)
    arrays: list[Array] = []
    sizes = {key: getattr(policy.problem, key) for key in Problem.__dataclass_fields__}
    index = {
        "format": FORMAT,
        "version": __version__,
        "algorithm": f"{type(policy).__module__}.{type(policy).__name__}".removeprefix(_OURS),
        "settings": {k: v for k, v in policy.parts.settings().items() if k != "device"},
        "problem": pack(sizes, arrays),
        "generator": policy.rng.bit_generator.state,
        "policy": pack(policy, arrays),
        "rows": pack(outside, arrays),
    }
    with (
        atomically(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
    ):
        file.writestr(_INDEX, json.dumps(index))
        for place, array in enumerate(arrays):
            with file.open(f"{place}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read(path: Path, outside: Saved) -> Policy:
    """Fills in `outside`, and returns the policy, on the CPU."""
    if not path.is_file():
        raise BenchError(f"there is no saved policy {str(path)!r}")
    if not is_policy(path):
        raise BenchError(f"{path} is not a saved policy, or it was cut short")
    try:
        with zipfile.ZipFile(path) as file:
            return _restored(file, outside, path)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, ValueError) as error:
        raise BenchError(f"{path} is damaged ({error})") from None


def _restored(file: zipfile.ZipFile, outside: Saved, path: Path) -> Policy:
    def array(place: int) -> Array:
        with file.open(f"{place}.npy") as member:
            values: Array = np.lib.format.read_array(member, allow_pickle=False)
            member.read()  # the checksum is compared at the end
        return values

    index = json.loads(file.read(_INDEX))
    if index["format"] > FORMAT:
        raise BenchError(f"{path} is from a later version: upgrade bandit-bench")
    upgrade(index)
    kind = locate(_OURS + index["algorithm"], str(path))
    if not (isinstance(kind, type) and issubclass(kind, Policy)) or index["settings"].get("trunk"):
        raise ValueError("it names code that is not one of our algorithms")
    policy = kind(Problem(**unpack(index["problem"], array)), 0, **index["settings"])
    unpack(index["policy"], array, policy)
    unpack(index["rows"], array, outside)
    policy.rng.bit_generator.state = index["generator"]
    return policy
