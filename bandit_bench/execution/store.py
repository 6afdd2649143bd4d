"""Runs on disk: one Parquet file each, written atomically. docs/architecture.md has the format."""

import hashlib
import io
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array
from bandit_bench.scratch import atomically

FORMAT = 2
RUNS = "raw"  # the subfolder that holds them, out of the report's way
DIGEST = "digest.parquet"  # many runs with thinned curves, for publishing
_KEY = b"bandit_bench"
_CURVE_POINTS = 150
_FURTHER = ("seconds", "value_low", "value_high")  # curves that some runs have
_METRICS = ("regret", "suboptimality", "value", "reward")


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Header:
    """What is known of a run before it is played."""

    config: dict[str, Any]
    table: str  # its checksum
    source: str  # the hash of the code
    seed: int
    arms: list[str]
    about: dict[str, Any]  # version, libraries, hardware, command, experiment, notes

    @cached_property
    def group(self) -> str:
        """The same for runs that differ in nothing but the seed."""
        return fingerprint([self.config, self.table, self.source])

    @property
    def file_name(self) -> str:
        words = self.config["algo"]["name"], self.config["data"]["name"], self.config["protocol"]
        stem = "-".join(re.sub(r"[^A-Za-z0-9_]+", "_", word)[:40] for word in words)
        return f"{stem}-{self.group}-seed{self.seed}.parquet"


@dataclass(frozen=True)
class Run:
    header: Header
    measures: dict[str, Any]  # the outcome and the timings
    # Online, a row for each round. Offline, one for each checkpoint.
    steps: dict[str, Array] = field(default_factory=dict)
    modified: float = field(default=0.0, compare=False)  # the time of its file

    @property
    def written(self) -> float:
        return float(self.header.about.get("began", self.modified))

    @property
    def metric(self) -> str:
        return next(name for name in _METRICS if name in self.measures)

    def thinned(self) -> Run:
        """The run with only its curve: the metric against `round`, and online the `seconds` too.

        Online, it counts the pulls. A replay's curve is its mean reward so far.
        """
        metric, steps = self.metric, self.steps
        if "round" in steps:
            return self
        total = np.cumsum(steps.get("regret", steps.get("reward", ())), dtype=np.float64)
        rounds = np.unique(np.linspace(0, len(total), _CURVE_POINTS + 1)[1:].round().clip(1))
        rounds = rounds.astype(np.int64)
        pulls = np.bincount(steps["arm"], minlength=len(self.header.arms)).tolist()
        curve = {"round": rounds, metric: total[rounds - 1] / (rounds if metric == "value" else 1)}
        if metric == "value":  # the last interval, widened for fewer rounds
            for end in ("value_low", "value_high"):
                reach = (self.measures[end] - self.measures[metric]) * np.sqrt(len(total) / rounds)
                curve[end] = curve[metric] + reach
        curve |= {"seconds": steps["seconds"][rounds - 1]} if "seconds" in steps else {}
        return Run(self.header, self.measures | {"pulls": pulls}, curve)


def path_of(header: Header, folder: Path) -> Path:
    return folder / RUNS / header.file_name


def files_in(folder: Path) -> list[Path]:
    """Digests come first. Runs that lie in the folder itself count too."""
    paths = [*folder.glob("*.parquet"), *folder.glob(f"{RUNS}/*-seed*.parquet")]
    return sorted(paths, key=lambda path: (path.name != DIGEST, len(path.parts), path))


def write(run: Run, folder: Path) -> Path:
    path = path_of(run.header, folder)
    path.parent.mkdir(exist_ok=True)
    with atomically(path) as partial:
        partial.write_bytes(_parquet(run.steps, {"runs": [_describe(run)]}))
    return path


def digest(runs: Iterable[Run]) -> bytes:
    thin = [run.thinned() for run in runs]
    columns: dict[str, Any] = {
        "run": [_canonical(_describe(run)) for run in thin],
        "round": [run.steps["round"] for run in thin],
        "curve": [run.steps[run.metric].astype(np.float64) for run in thin],
    }
    for name in _FURTHER:
        columns[name] = [np.float32(run.steps.get(name, np.zeros(0))) for run in thin]
    return _parquet(columns, {"runs": None})


def read(path: Path) -> list[Run]:
    """The run in a file, or the runs in a digest."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            metadata = file.metadata.metadata or {}
            if _KEY not in metadata:
                raise BenchError(f"{path.name} is not a bandit-bench run")
            content = json.loads(metadata[_KEY])
            if content["format"] > FORMAT:
                raise BenchError(f"{path.name} is from a later version: upgrade bandit-bench")
            table = file.read(use_threads=False)
        stated = content.pop("checksum")
        if stated != fingerprint(content) or table.shape != tuple(content["shape"]):
            raise ValueError("its checksum does not match")
        if content["runs"] is None:
            runs = [_from_digest(row) for row in table.to_pylist()]
        else:
            (described,) = content["runs"]
            steps = {name: table[name].to_numpy() for name in content["columns"]}
            runs = [Run(Header(**described["header"]), described["measures"], steps)]
        return [*map(_from_format_1, runs)] if content["format"] == 1 else runs
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise BenchError(f"{path.name} is damaged ({str(error).strip()[:100]})") from None


def read_folder(folder: Path, thinned: bool = True) -> tuple[list[Run], list[str]]:
    """Each run once, and a line for each Parquet file that is damaged or foreign."""
    if not folder.is_dir():
        raise BenchError(f"there is no folder {str(folder)!r}")
    runs: dict[tuple[str, int], Run] = {}
    problems = []
    for path in files_in(folder):
        try:
            for run in read(path):
                run = replace(run.thinned() if thinned else run, modified=path.stat().st_mtime)
                runs[run.header.group, run.header.seed] = run
        except BenchError as error:
            problems.append(f"{error}; it is left out")
    return list(runs.values()), problems


def _canonical(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _describe(run: Run) -> dict[str, Any]:
    return {"header": asdict(run.header), "measures": run.measures}


def _from_digest(row: dict[str, Any]) -> Run:
    described = json.loads(row["run"])
    run = Run(Header(**described["header"]), described["measures"])
    run.steps.update({"round": np.array(row["round"]), run.metric: np.array(row["curve"])})
    run.steps.update({name: np.array(row[name], np.float32) for name in _FURTHER if row.get(name)})
    return run


def _from_format_1(run: Run) -> Run:
    """Every table had one right arm a row, so a uniform policy's regret follows from its size."""
    header = run.header
    if run.metric == "regret" and header.table != "synthetic":
        run.measures["uniform_regret"] = header.config["rounds"] * (1 - 1 / len(header.arms))
    return run


def _parquet(columns: dict[str, Any], content: dict[str, Any]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table(columns)
    content = {"format": FORMAT, "columns": list(columns), "shape": table.shape} | content
    content["checksum"] = fingerprint(content)
    options = {"compression": "zstd", "write_page_checksum": True, "store_schema": False}
    with pq.ParquetWriter(sink := io.BytesIO(), table.schema, **options) as file:
        file.write_table(table)
        file.add_key_value_metadata({_KEY: _canonical(content)})
    return sink.getvalue()
