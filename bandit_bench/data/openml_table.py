"""One OpenML data set as a DataFrame: the same one from its Parquet file as from its ARFF."""

import itertools
import logging
from pathlib import Path
from xml.etree.ElementTree import Element

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from bandit_bench.data.openml_server import ServerError, ask, download
from bandit_bench.machine import require_memory

log = logging.getLogger(__name__)

_CELLS_AT_ONCE = 1_000_000  # as Python objects, which take many times the room


def table(number: int, folder: Path) -> pd.DataFrame:
    """Without row IDs and ignored columns, and with the default target last."""
    about = ask(f"data/{number}")
    qualities = _optional(f"data/qualities/{number}")
    rows = float(qualities.findtext("{*}quality[{*}name='NumberOfInstances']/{*}value") or 0)
    frame, first = None, ""
    if url := about.findtext("{*}parquet_url"):
        try:
            frame = _whole(_from_parquet(url, folder / "download.parquet", number), rows)
        except ServerError as error:
            first = f"its Parquet file: {error}; its ARFF file: "
            log.info(f"OpenML: no Parquet file ({error}); trying the ARFF file")
    if frame is None:
        try:
            frame = _whole(_from_arff(about, folder / "download.arff"), rows)
        except ServerError as error:
            raise type(error)(f"{first}{error}") from None

    unused = about.findall("{*}row_id_attribute") + about.findall("{*}ignore_attribute")
    target = about.findtext("{*}default_target_attribute")
    names = frame.columns.drop([each.text for each in unused], errors="ignore")
    frame = pd.DataFrame({n: _plain(frame[n]) for n in sorted(names, key=lambda n: n == target)})
    frame.attrs = {"has_target": target in names, "status": about.findtext("{*}status")}
    return frame


def _optional(path: str) -> Element:
    """OpenML works these out after an upload, and for some data sets it never has."""
    try:
        return ask(path)
    except ServerError as error:
        log.info(f"OpenML: going on without {path} ({error})")
        return Element("nothing")


def _whole(frame: pd.DataFrame, rows: float) -> pd.DataFrame:
    if len(frame) < rows:
        raise ServerError(f"only {len(frame):,} of its {rows:,.0f} rows arrived")
    return frame


def _require_room(cells: int) -> None:
    require_memory(8 * cells, "the table", "Choose a smaller data set.")


def _from_parquet(url: str, path: Path, number: int) -> pd.DataFrame:
    download(url, path)
    try:  # OpenML states no checksum for it, but a cut-off file lacks its footer
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            _require_room(file.metadata.num_rows * file.metadata.num_columns)
            frame = file.read().to_pandas(ignore_metadata=True, split_blocks=True)
    except (pa.ArrowException, OSError) as error:
        raise ServerError(f"the file is damaged: {error}") from None
    frame = frame.drop(columns="__index_level_0__", errors="ignore")  # pandas's row numbers
    # Parquet keeps nominal columns of numbers as plain numbers.
    nominal = _optional(f"data/features/{number}").findall("{*}feature[{*}data_type='nominal']")
    names = frame.columns.intersection([each.findtext("{*}name") for each in nominal])
    return frame.astype(dict.fromkeys(names, "category"))


def _from_arff(about: Element, path: Path) -> pd.DataFrame:
    if not (url := about.findtext("{*}url")):
        raise ServerError("the server names no file")
    download(url, path, about.findtext("{*}md5_checksum"))
    try:
        with path.open(encoding="utf-8-sig") as file:
            content = arff.load(file, return_type=arff.DENSE_GEN)  # it fills in sparse rows
            kinds = dict(content["attributes"])
            numeric = np.array([kind in ("NUMERIC", "REAL", "INTEGER") for kind in kinds.values()])
            numbers, texts, step = [], [], 1 + _CELLS_AT_ONCE // len(kinds)
            while rows := list(itertools.islice(content["data"], step)):
                block = np.array(rows, object)
                numbers.append(block[:, numeric].astype(np.float64))
                texts.append(block[:, ~numeric])
                _require_room(sum(map(len, numbers)) * len(kinds))
        names = pd.Index(kinds)
        parts = [
            pd.DataFrame(np.concatenate(blocks), columns=names[which], copy=False)
            for blocks, which in ((numbers, numeric), (texts, ~numeric))
        ]
    except (arff.ArffException, ValueError) as error:
        raise ServerError(f"the file is not readable ARFF: {error}") from None
    nominal = {name: "category" for name, kind in kinds.items() if isinstance(kind, list)}
    return pd.concat([parts[0], parts[1].astype(nominal)], axis=1)[names]


def _plain(column: pd.Series) -> pd.Series:
    """Nominal values as text, and numbers in a byte each where they fit, as pixels do."""
    if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(column):
        column = column.astype("category")
        spelled = {value: _spelled(value) for value in column.cat.categories}
        return column.map(spelled).astype("str").astype("category")
    if not pd.api.types.is_numeric_dtype(column):
        return column
    column = column.astype(np.float64)
    return column.astype(np.uint8) if column.isin(range(256)).all() else column


def _spelled(value: object) -> str:
    """OpenML's Parquet files hold as truth values and numbers what its ARFF files hold as text."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return text.lower() if text.lower() in ("true", "false") else text
