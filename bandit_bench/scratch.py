"""Working files. Their names say whose they are, so that a killed command's can be removed."""

import contextlib
import os
import shutil
import socket
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path

import psutil

from bandit_bench.errors import BenchError

_PREFIX = f".working-{zlib.crc32(socket.gethostname().encode()):08x}-"


def tidy(parent: Path) -> None:
    """Removes what killed commands on this machine left there."""
    for old in parent.glob(f"{_PREFIX}[0-9]*-*"):
        if not psutil.pid_exists(int(old.name.split("-")[2])):
            with contextlib.suppress(OSError):  # it is another user's, or already gone
                (shutil.rmtree if old.is_dir() else os.remove)(old)


def folder(parent: Path) -> tempfile.TemporaryDirectory[str]:
    tidy(parent)
    # NFS cannot remove a file that is still open, which is no reason to fail.
    return tempfile.TemporaryDirectory(dir=parent, prefix=_own(), ignore_cleanup_errors=True)


@contextlib.contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yields a path to write to. `path` then gets all of that file, or stays as it was."""
    partial = path.with_name(_own() + uuid.uuid4().hex)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise BenchError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _own() -> str:
    return f"{_PREFIX}{os.getpid()}-"
