"""The process that talks to OpenML. `openml_cache` starts it, and reads its output."""

import os
import sys
from pathlib import Path


def download(dataset_id: int, folder: Path, server: str, silence: float) -> None:
    # The Parquet download has no checksum, and the ARFF one has.
    os.environ["OPENML_SKIP_PARQUET"] = "true"
    import openml
    import requests

    # The client passes no timeout, so it is given one here.
    send = requests.Session.send
    requests.Session.send = lambda self, request, **options: send(  # type: ignore[method-assign]
        self, request, **options | {"timeout": silence}
    )
    openml.config.set_retry_policy("robot", n_retries=1)
    openml.config.set_root_cache_directory(folder)
    openml.config.server = server or openml.config.server

    dataset = openml.datasets.get_dataset(dataset_id, download_data=True, download_qualities=True)
    frame = dataset.get_data(dataset_format="dataframe")[0]  # without its row IDs
    stated = (dataset.qualities or {}).get("NumberOfInstances", len(frame))
    if len(frame) < stated:
        raise ValueError(f"only {len(frame):,} of its {stated:,.0f} rows arrived")
    for name in frame.columns[frame.dtypes.astype(str).str.startswith("Sparse")]:
        frame[name] = frame[name].sparse.to_dense()
    target = dataset.default_target_attribute
    if target in frame.columns:
        frame = frame[[*frame.columns.drop(target), target]]
    frame.attrs["has_target"] = target in frame.columns
    frame.to_parquet(folder / "table.parquet", index=False, write_page_checksum=True)


if __name__ == "__main__":
    try:
        download(int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], float(sys.argv[4]))
    except Exception as error:
        print(f"{type(error).__name__}: {' '.join(str(error).split())}"[:300])
        sys.exit(1)
