"""Tables from OpenML, fetched once under a deadline and kept in a cache of our own.

The openml package has no timeouts, and can load a cut-off download with rows missing. So it runs
in a process that can be killed, in a folder that is thrown away, and the rows are counted.
"""

import logging
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from bandit_bench import scratch
from bandit_bench.config.settings import Data
from bandit_bench.data import files
from bandit_bench.errors import BenchError
from bandit_bench.machine import cache_folder

log = logging.getLogger(__name__)

SILENCE = 10.0  # seconds without a byte from the server
DEADLINE = 1800.0  # seconds for a whole download


def fetch(data: Data) -> pd.DataFrame:
    """The table, with OpenML's default target in its last column."""
    path = cache_folder() / "openml" / f"{data.id}.parquet"
    try:
        frame = files.read(path)
    except BenchError:  # an absent or damaged copy
        frame = _renew(path, data)
    if not data.label and not frame.attrs.get("has_target"):
        raise BenchError(f"OpenML's data set {data.id} has no single target: set data.label")
    return frame


def _renew(path: Path, data: Data) -> pd.DataFrame:
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch.folder(path.parent) as folder:
        if reason := _download(data, Path(folder)):
            advice = "Check data.id and the network"
            if data.kind == "known":
                advice = (
                    f"Connect to the network, or put {data.name}.parquet in a folder and name that "
                    "folder in BANDIT_BENCH_DATA"
                )
            raise BenchError(f"cannot get data set {data.id} from OpenML ({reason}). {advice}")
        Path(folder, "table.parquet").replace(path)
    return files.read(path)


def _download(data: Data, folder: Path) -> str | None:
    """Returns the reason for a failure."""
    openml = sys.modules.get("openml")  # a caller's own choice of server carries over
    server = os.environ.get("BANDIT_BENCH_OPENML") or (openml.config.server if openml else "")
    module = "bandit_bench.data.openml_download"
    command = [sys.executable, "-m", module, str(data.id), str(folder), server, str(SILENCE)]
    own = dict.fromkeys(("XDG_CACHE_HOME", "OPENML_CACHE_DIR"), str(folder))
    log.info(f"downloading data set {data.id} from OpenML")
    try:
        child = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | own, timeout=DEADLINE
        )
    except subprocess.TimeoutExpired:
        return f"the download took over {DEADLINE:g} seconds"
    return (child.stdout.strip()[-300:] or "the download was killed") if child.returncode else None
