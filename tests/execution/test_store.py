import errno
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bandit_bench
from bandit_bench.errors import BenchError
from bandit_bench.execution import store
from tests.runs import made_up

FIXTURES = Path(__file__).parents[1] / "fixtures"


@given(name=st.text(min_size=1), regrets=st.lists(st.floats(0, 1e9), min_size=1, max_size=400))
def test_a_run_comes_back_as_it_was_written(name, regrets):
    run = made_up(name, regrets=regrets)
    with tempfile.TemporaryDirectory() as folder:
        path = store.write(run, Path(folder))
        assert path.parent == Path(folder, "raw")
        (again,) = store.read(path)
    assert (again.header, again.measures) == (run.header, run.measures)
    np.testing.assert_equal(again.steps, run.steps)
    assert again.thinned().steps["regret"][-1] == pytest.approx(sum(regrets))


@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_a_damaged_file_never_reads_as_another_run(place, cut):
    run = made_up("linucb", regrets=np.random.default_rng(0).random(300))
    with tempfile.TemporaryDirectory() as folder:
        path = store.write(run, Path(folder))
        content = bytearray(path.read_bytes())
        index = int(place * len(content))
        content[index] ^= 4
        path.write_bytes(content[:index] if cut else content)
        runs, problems = store.read_folder(Path(folder))
    assert len(runs) + len(problems) == 1
    for again in runs:  # the byte was one that holds nothing
        assert (again.header, again.measures) == (run.header, run.thinned().measures)
        np.testing.assert_equal(again.steps, run.thinned().steps)


def test_damaged_and_foreign_files_are_named_and_a_copy_counts_once(bench, tmp_path):
    path = store.write(made_up("linucb"), tmp_path)
    Path("copy.parquet").write_bytes(path.read_bytes())
    Path("cut.parquet").write_bytes(path.read_bytes()[:100])
    pd.DataFrame({"regret": [1e9]}).to_parquet("foreign.parquet")
    output = bench("report .")
    assert "cut.parquet is damaged" in output
    assert "foreign.parquet is not a bandit-bench run" in output
    assert len(pd.read_csv("summary.csv")) == 1


def test_a_run_from_a_later_version_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(store, "FORMAT", store.FORMAT + 1)
        path = store.write(made_up("linucb"), tmp_path)
    with pytest.raises(BenchError, match="later version"):
        store.read(path)


def test_a_full_disk_harms_no_finished_run(tmp_path, monkeypatch):
    path = store.write(made_up("linucb"), tmp_path)
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BenchError, match="No space left"):
        store.write(made_up("linucb", regrets=[5.0] * 10), tmp_path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_runs_of_format_1_open_whole(bench):
    """Never regenerate these files: they stand for what users have stored."""
    folder = FIXTURES / "format-1"
    (online,) = store.read(next(folder.glob("linucb-*")))
    assert set(online.steps) == {"arm", "reward", "regret"}
    assert len(online.steps["arm"]) == 200
    assert (
        online.measures["regret"]
        == online.steps["regret"].sum()
        == 200 - online.steps["reward"].sum()
    )
    runs = bandit_bench.load_results(folder).set_index("algo")
    assert runs.regret["linucb"] == 45
    assert runs.suboptimality["lin_lcb"] == pytest.approx(0.1044)
    assert runs.regret["uniform"] == 169  # from the digest
    bench("report", folder, "--publish", "redrawn")
    assert len(pd.read_csv("redrawn/summary.csv")) == 3


def test_runs_of_format_2_open_whole(bench):
    """Never regenerate these either: a late run, a replay, and a digest with a value's interval."""
    folder = FIXTURES / "format-2"
    runs = bandit_bench.load_results(folder).set_index("algo")
    assert (runs.regret["linucb"], runs["feedback.delay"]["linucb"]) == (36, 2)
    assert runs.value[["lin_ts", "lin_lcb"]].tolist() == pytest.approx([0.606987, 0.638331])
    rounds = bandit_bench.load_rounds(folder)
    assert (len(rounds), rounds.row.sum(), rounds.seconds.count()) == (429, 5_586_313, 429)
    (digested,) = store.read(folder / "digest.parquet")
    assert digested.steps["value_low"][-1] == pytest.approx(0.529484)
    bench("report", folder, "--publish", "redrawn")
    assert {"replay.csv", "values.csv"} < {path.name for path in Path("redrawn").iterdir()}
