"""Which files in a report's folder are ours, and so may be replaced or removed.

A list in the folder has the name and the checksum of all that we have written there, so a file
that someone has edited since is theirs. Lines are only ever added, each before its file is
written: a killed command, or two at once, then leave no file of ours off the list.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from bandit_bench.errors import BenchError
from bandit_bench.scratch import atomically

LIST = ".report-files"


def is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return _line(path, hashlib.file_digest(file, "sha256").hexdigest()) in _listed(path.parent)


def refuse_others(folder: Path, names: Iterable[str]) -> None:
    """Raises if someone else's file has one of these names."""
    paths = [folder / name for name in names]
    if others := [str(path) for path in paths if os.path.lexists(path) and not is_ours(path)]:
        raise BenchError(
            f"the report would replace {', '.join(others)}, which bandit-bench did not write, or "
            "which changed since: move that away, or choose another folder"
        )


def claim(path: Path, content: bytes) -> None:
    line = _line(path, hashlib.sha256(content).hexdigest())
    if line not in _listed(path.parent):
        with (path.parent / LIST).open("ab") as file:
            file.write(line)


def write(path: Path, content: bytes) -> None:
    with atomically(path) as partial:
        partial.write_bytes(content)
        claim(path, content)


def _line(path: Path, checksum: str) -> bytes:
    return f"{checksum[:16]} {path.name}\n".encode()


def _listed(folder: Path) -> bytes:
    return (folder / LIST).read_bytes() if (folder / LIST).exists() else b""
