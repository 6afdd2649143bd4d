"""Reads a CSV, TSV or Parquet file. Libraries work out the encoding and the dialect."""

import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa

from bandit_bench.errors import BenchError
from bandit_bench.machine import cache_folder, require_memory


def read(path: Path) -> pd.DataFrame:
    """A text file's cells come back as text: `cells` decides which columns are numbers."""
    if not path.is_file():
        raise BenchError(f"data.path: there is no file {str(path)!r}")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise BenchError(f"{path.name} is a spreadsheet: save it as CSV")
    return _parquet(path) if path.suffix.lower() in (".parquet", ".pq") else _delimited(path)


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            cells = file.metadata.num_rows * file.metadata.num_columns
            require_memory(8 * cells, path.name, "Use fewer rows or columns.")
            return file.read().to_pandas().rename(columns=str).reset_index(drop=True)
    except (pa.ArrowException, OSError) as error:
        raise BenchError(f"{path} is not a readable Parquet file: {error}") from None


def _delimited(path: Path) -> pd.DataFrame:
    import charset_normalizer
    import duckdb

    require_memory(6 * path.stat().st_size, f"reading {path.name}", "Save it as Parquet.")
    text = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise BenchError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252")
    lines = [line for line in str(text).replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        copy = Path(folder, "table.csv")
        copy.write_text("\n".join(lines), encoding="utf-8")
        try:
            return duckdb.connect().read_csv(str(copy), header=True, all_varchar=True).df()
        except duckdb.Error as error:
            raise BenchError(f"cannot read {path}: {error}") from None
