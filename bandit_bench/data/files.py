"""Reads a CSV, TSV or Parquet file. Libraries decode the text and work out the dialect."""

import gzip
import io
import itertools
import re
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit_bench import scratch
from bandit_bench.data import header
from bandit_bench.data.amounts import decimal_mark
from bandit_bench.data.frames import require_width
from bandit_bench.errors import BenchError
from bandit_bench.limits import MAX_FEATURES
from bandit_bench.machine import require_memory


def read(
    path: Path,
    known_column: str | None = None,
    spare: int | None = None,
    setting: str = "data.path",
    sparse: bool = False,
) -> pd.DataFrame:
    """A text file's cells come back as text, and `attrs["decimal"]` is its decimal mark or None.

    With `spare`, the number of columns that are not contexts, too wide a file is refused unread.
    A row with one cell is taken for a remark, and emptied, unless the table may be `sparse`.
    """
    if not path.is_file():
        raise BenchError(f"{setting}: there is no file {str(path)!r}")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise BenchError(f"{path.name} is a spreadsheet: save it as CSV")
    if path.suffix.lower() in (".parquet", ".pq"):
        return _parquet(path, spare)
    return _delimited(path, known_column, spare, sparse)


def _parquet(path: Path, spare: int | None) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False) as file:
            if spare is not None:
                names = file.schema_arrow.names
                require_width(sum(not name.startswith("__index_level_") for name in names), spare)
            cells = file.metadata.num_rows * file.metadata.num_columns
            require_memory(8 * cells, path.name, "Use fewer rows or columns.")
            # As floats, integers beside a gap would lose the last digits of a long ID.
            options = {"integer_object_nulls": True, "split_blocks": True, "self_destruct": True}
            frame = file.read().to_pandas(**options)  # which frees each column as it goes
        pa.default_memory_pool().release_unused()
        return frame
    except (pa.ArrowException, OSError) as error:
        raise BenchError(f"{path} is not a readable Parquet file: {error}") from None


def _delimited(
    path: Path, known_column: str | None, spare: int | None, sparse: bool
) -> pd.DataFrame:
    table, delimiter = _cells(path, spare)
    filled = np.asarray(_end_to_end(table).is_valid()).reshape(table.shape[::-1]).T
    used = np.flatnonzero(filled.any(axis=1))
    if len(used) < 2 or table.num_columns < 2:
        raise BenchError(
            f"{path.name} holds no table: it needs a header and rows, with commas, semicolons or "
            "tabs between the columns"
        )

    top = np.asarray(_end_to_end(table[: used[: header.TOP][-1] + 1]).fill_null(""))
    top = top.reshape(table.num_columns, -1).T[used[: header.TOP]]
    position, label = header.find(top, known_column)
    width = int(np.flatnonzero(top[position])[-1]) + 1
    names, above = list(top[position, :width]), used[position]
    repeats = used  # of the header
    for column, name in zip(table.columns, names, strict=False):
        if len(repeats):
            repeats = repeats[np.asarray(pc.equal(column.take(repeats).fill_null(""), name))]
    used = used[~np.isin(used, repeats)]
    if header.is_data(names, table, used, label):
        raise BenchError(
            f"{path.name} has no header: {delimiter.join(names[:8])!r} looks like a row of data. "
            "Add a first line that names the columns in words"
        )
    used = used[used > above]
    if (overlong := filled[used, width:].any(axis=1)).any():
        raise BenchError(
            f"{path.name}: data row {overlong.argmax() + 1} has more cells than the header has "
            f"names ({width}). Name every column, and quote cells that hold {delimiter!r}"
        )
    remarks = (filled.sum(axis=1)[used] == 1) & (width > 2 and not sparse)
    table = table.select(range(width)).take(pa.array(used, mask=remarks))
    frame = table.to_pandas().set_axis([n or f"column{i}" for i, n in enumerate(names)], axis=1)
    frame.attrs["decimal"] = decimal_mark(table.columns) or ("." if delimiter == "," else None)
    return frame


def _end_to_end(table: pa.Table) -> pa.ChunkedArray:
    """All the columns as one, so that a wide table takes one call and not thousands."""
    return pa.chunked_array([chunk for each in table.columns for chunk in each.chunks], pa.string())


def _text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            size = file.seek(0, io.SEEK_END)  # unpacked, which gzip counts in small pieces
            require_memory(8 * size, f"reading {path.name}", "Save it as Parquet.")
            file.seek(0)
            content = file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise BenchError(f"cannot read {path.name}: {error}") from None
    if not content:
        return ""
    # A byte-order mark comes before these. Latin-1 fits any bytes, so a guess is never reached.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"])
    text = decoded.unicode_markup or ""
    if decoded.original_encoding == "latin-1" or text.count("\0", 0, 1000) > len(text[:1000]) / 4:
        raise BenchError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252")
    return text


def _cells(path: Path, spare: int | None) -> tuple[pa.Table, str]:
    """Every row as trimmed text, with empty cells missing; and the delimiter."""
    import duckdb

    text = _text(path).replace("\r\n", "\n").replace("\r", "\n")  # DuckDB wants one kind
    if spare is not None:  # DuckDB takes seconds over thousands of columns
        top = text[: 2**22].split("\n", header.TOP)[:-1]
        for line, delimiter in itertools.product(top, ",;\t|"):
            if line.count(delimiter) >= MAX_FEATURES:
                unquoted = re.sub('"[^"]*"', "text", line).rstrip(delimiter)
                require_width(unquoted.count(delimiter) + 1, spare)
    options = """header=false, all_varchar=true, null_padding=true, quote='"', escape='"',
        comment='', parallel=false, max_line_size=20000000, hive_partitioning=false"""
    with scratch.folder(Path(tempfile.gettempdir())) as folder, duckdb.connect() as database:
        copy = Path(folder, "table.csv")
        copy.write_text(text, encoding="utf-8", newline="")
        try:
            query = f"select Delimiter from sniff_csv(?, {options}, sample_size=200)"
            ((delimiter,),) = database.execute(query, [str(copy)]).fetchall()
            query = f"from read_csv(?, {options}, delim=?, sample_size=200)"
            table = database.sql(query, params=[str(copy), delimiter]).to_arrow_table()
        except duckdb.Error as error:
            reason = " ".join(str(error).replace(str(copy), path.name).split("Possible")[0].split())
            raise BenchError(f"cannot read {path.name} as a table: {reason[:300]}") from None
    trimmed = map(pc.utf8_trim_whitespace, table.columns)
    empty, missing = pa.scalar(""), pa.scalar(None, pa.string())
    columns = [pc.if_else(pc.equal(column, empty), missing, column) for column in trimmed]
    return pa.table(columns, names=table.column_names), delimiter
