"""Reads a CSV, TSV or Parquet file. Libraries work out the encoding and the dialect."""

import io
from pathlib import Path

import pandas as pd
import pyarrow as pa

from bandit_bench import scratch
from bandit_bench.data.cells import decimal_mark, fold
from bandit_bench.errors import BenchError
from bandit_bench.machine import cache_folder, require_memory

_SAMPLE_ROWS = 50


def read(path: Path, known_column: str | None = None) -> pd.DataFrame:
    """A text file's cells come back as text: `cells` decides which columns are numbers."""
    if not path.is_file():
        raise BenchError(f"data.path: there is no file {str(path)!r}")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise BenchError(f"{path.name} is a spreadsheet: save it as CSV")
    if path.suffix.lower() in (".parquet", ".pq"):
        return _parquet(path)
    return _delimited(path, known_column)


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            cells = file.metadata.num_rows * file.metadata.num_columns
            require_memory(8 * cells, path.name, "Use fewer rows or columns.")
            return file.read().to_pandas().rename(columns=str).reset_index(drop=True)
    except (pa.ArrowException, OSError) as error:
        raise BenchError(f"{path} is not a readable Parquet file: {error}") from None


def _delimited(path: Path, known_column: str | None) -> pd.DataFrame:
    cells, delimiter = _cells(path)
    filled = cells.notna().sum(axis=1)
    cells, filled = cells[filled > 0], filled[filled > 0]
    if len(cells) < 2 or cells.shape[1] < 2:
        raise BenchError(
            f"{path.name} holds no table: it needs a header and rows, with commas, semicolons or "
            "tabs between the columns"
        )

    # Titles may stand above the header, so it is found by the name that the user gave.
    top = cells.head(_SAMPLE_ROWS)
    names_it = top.map(lambda cell: fold(str(cell)) == fold(known_column or "")).any(axis=1)
    position = int((filled.head(_SAMPLE_ROWS) + names_it * (filled > 1) * cells.shape[1]).argmax())
    header, rows = cells.iloc[position], cells.iloc[position + 1 :]
    rows = rows[~(rows.fillna("") == header.fillna("")).all(axis=1)]  # the header again
    width = int(header.notna().to_numpy().nonzero()[0][-1]) + 1
    if (overlong := rows.iloc[:, width:].notna().any(axis=1)).any():
        raise BenchError(
            f"{path.name}: data row {overlong.argmax() + 1} has more cells than the header has "
            f"names ({width}). Name every column, and quote cells that hold {delimiter!r}"
        )
    if width > 2:  # a lone cell is a remark, and must not become an arm
        rows = rows.mask(filled[rows.index] == 1, axis=0)
    names = [f"column{i}" if pd.isna(name) else name for i, name in enumerate(header[:width])]
    frame = rows.iloc[:, :width].set_axis(names, axis=1).reset_index(drop=True)
    frame.attrs["decimal"] = decimal_mark(frame.head(_SAMPLE_ROWS), delimiter)
    return frame


def _cells(path: Path) -> tuple[pd.DataFrame, str]:
    """Every row as trimmed text, with empty cells missing; and the delimiter."""
    import charset_normalizer
    import duckdb
    import pyarrow.compute as pc

    require_memory(8 * path.stat().st_size, f"reading {path.name}", "Save it as Parquet.")
    text = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise BenchError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252")
    options = """header=false, all_varchar=true, null_padding=true, quote='"', escape='"',
        comment='', parallel=false, max_line_size=20000000"""
    cache_folder().mkdir(parents=True, exist_ok=True)
    with scratch.folder(cache_folder()) as folder, duckdb.connect() as database:
        copy = Path(folder, "table.csv")
        lines = io.StringIO(str(text), newline=None)  # DuckDB wants UTF-8 and one kind of line end
        copy.write_text(lines.getvalue(), encoding="utf-8", newline="")
        try:
            query = f"select Delimiter from sniff_csv(?, {options}, sample_size=200)"
            ((delimiter,),) = database.execute(query, [str(copy)]).fetchall()
            query = f"from read_csv(?, {options}, delim=?, sample_size=200)"
            table = database.sql(query, params=[str(copy), delimiter]).to_arrow_table()
        except duckdb.Error as error:
            reason = " ".join(str(error).replace(str(copy), path.name).split("Possible")[0].split())
            raise BenchError(f"cannot read {path.name} as a table: {reason[:300]}") from None
    trimmed = map(pc.utf8_trim_whitespace, table.columns)
    columns = [pc.if_else(pc.equal(column, ""), None, column) for column in trimmed]
    return pa.table(columns, names=table.column_names).to_pandas(), delimiter
