"""Tables from OpenML, fetched once under a deadline and kept in a cache of our own.

The openml package has no timeouts, and can load a cut-off download with rows missing. So it runs
in a process that can be killed, in a folder that is thrown away, and the shape is checked.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from bandit_bench.config.settings import Data
from bandit_bench.data import files
from bandit_bench.errors import BenchError
from bandit_bench.machine import cache_folder

SILENCE = 20.0  # seconds without a byte from the server
DEADLINE = 1800.0  # seconds for a whole download


def fetch(data: Data) -> pd.DataFrame:
    """The table, with OpenML's default target in its last column."""
    path = cache_folder() / "openml" / f"{data.id}.parquet"
    with contextlib.suppress(BenchError):  # an absent or damaged copy is fetched again
        return _labelled(files.read(path), data)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        if reason := _download(data, Path(folder)):
            advice = "Check data.id and the network"
            if data.kind == "known":
                advice = (
                    f"Connect to the network, or put {data.name}.parquet in a folder and name that "
                    "folder in BANDIT_BENCH_DATA"
                )
            raise BenchError(f"cannot get data set {data.id} from OpenML ({reason}). {advice}")
        Path(folder, "table.parquet").replace(path)
    return _labelled(files.read(path), data)


def _labelled(frame: pd.DataFrame, data: Data) -> pd.DataFrame:
    if not data.label and not frame.attrs.get("has_target"):
        raise BenchError(f"OpenML's data set {data.id} has no single target: set data.label")
    return frame


def _download(data: Data, folder: Path) -> str | None:
    """Returns the reason for a failure."""
    # A caller's own choice of server carries over.
    openml = sys.modules.get("openml")
    server = os.environ.get("BANDIT_BENCH_OPENML") or (openml.config.server if openml else "")
    command = [sys.executable, "-m", "bandit_bench.data.openml_download"]
    log = folder / "log"
    with log.open("w") as errors:
        child = subprocess.Popen(
            [*command, str(data.id), str(folder), server],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | {"XDG_CACHE_HOME": str(folder), "OPENML_CACHE_DIR": str(folder)},
        )
    try:
        began = changed = time.monotonic()
        size = 0
        while child.poll() is None:
            time.sleep(0.05)
            now, grown = time.monotonic(), log.stat().st_size
            if grown != size:
                changed, size = now, grown
            if now - changed > SILENCE * 6 or now - began > DEADLINE:
                return "the download stalled"
    finally:
        child.kill()
        child.wait()
    lines = log.read_text(errors="replace").strip().splitlines()
    return (lines[-1][:300] if lines else "the download was killed") if child.returncode else None
