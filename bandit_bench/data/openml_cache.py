"""Tables from OpenML, downloaded once and kept in our cache only when they are whole."""

import logging
from pathlib import Path

import pandas as pd

from bandit_bench import scratch
from bandit_bench.data import files
from bandit_bench.errors import BenchError
from bandit_bench.machine import cache_folder

log = logging.getLogger(__name__)


def fetch(id: int, needs_target: bool = True, known_as: str = "") -> pd.DataFrame:
    """The table, with OpenML's default target in its last column."""
    path = cache_folder() / "openml" / f"{id}.parquet"
    try:
        frame = files.read(path)
    except BenchError:  # an absent or damaged copy
        _renew(path, id, known_as)
        frame = files.read(path)
    if frame.attrs.get("status") == "deactivated":
        log.warning(
            f"warning: OpenML has deactivated data set {id}, which often means that it has "
            "faults: look there for a newer version"
        )
    if needs_target and not frame.attrs.get("has_target"):
        raise BenchError(f"OpenML's data set {id} has no single target: set data.label")
    return frame


def _renew(path: Path, id: int, known_as: str) -> None:
    from bandit_bench.data.openml_server import PassingError, ServerError, UnreachableError
    from bandit_bench.data.openml_table import table

    log.info(f"downloading data set {id} from OpenML")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch.folder(path.parent) as folder, scratch.atomically(path) as partial:
            table(id, Path(folder)).to_parquet(partial, index=False, write_page_checksum=True)
    except OSError as error:
        raise BenchError(f"cannot write to the cache {path.parent}: {error.strerror}") from None
    except ServerError as error:
        lines = [f"cannot get data set {id} from OpenML ({error})"]
        if isinstance(error, UnreachableError):
            lines.append("Check the network")
        elif isinstance(error, PassingError):
            lines.append("Try again later")
        elif str(error).endswith("code 111") and not known_as:
            lines.append("Check data.id")
        if known_as:
            lines.append(
                f"You can also put {known_as}.parquet in a folder and name that folder in "
                "BANDIT_BENCH_DATA"
            )
        raise BenchError(". ".join(lines)) from None
