import errno
import os
import shutil
from pathlib import Path

import pytest

from bandit_bench.execution import store
from bandit_bench.report.ownership import LIST
from tests.runs import made_up

RUN = "run algo=uniform rounds=5 seeds=1"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_files_named_like_tables_that_the_report_lacks_are_left_alone(bench, customers):
    customers.to_csv("records.csv", index=False)
    Path("paper").mkdir()
    for name in ("paper/table2.tex", "values.csv", "tuning.md", "value.png"):
        Path(name).write_text("mine")
    before = contents(".")
    bench("run algo=uniform data=file data.path=records.csv data.label=outcome seeds=1 out=.")
    bench("report . --publish paper")
    assert before.items() <= contents(".").items()
    assert Path("paper/table2.tex").read_text() == "mine"


@pytest.mark.parametrize(
    "words",
    [
        "run -m algo=linucb,neural_linucb",
        "offline algo=neuralcb",
        "offline algo=lin_lcb data=log data.path=c.csv data.action=outcome data.reward=age",
        "tune algo=linucb algo.alpha=1,2 tune_seeds=1",
        "reproduce records data=magic",
        "reproduce preprint data=magic algo=neural_linucb algo.m=8 algo.k=8",
        "reproduce table2 data=magic implementation=fast lookahead=true algo.steps=1",
    ],
)
def test_a_file_in_the_way_of_any_that_a_command_writes_is_named_before_the_work(
    bench, customers, words
):
    customers.to_csv("c.csv", index=False)
    words += " rounds=30 seeds=1 jobs=1"
    bench(f"{words} out=first")
    names = [name for name in contents("first") if name != LIST and "-seed" not in name]
    Path("second").mkdir()
    for name in names:
        Path("second", name).write_text("mine")
    error = bench(f"{words} out=second", fails=True)
    assert [name for name in names if name not in error] == []
    assert contents("second") == dict.fromkeys(names, b"mine")


@pytest.mark.parametrize("name", ["digest.parquet", "means.tex", "regret.pdf"])
def test_publishing_writes_nothing_where_a_file_is_in_the_way(bench, name):
    bench(f"{RUN} out=o")
    Path("paper").mkdir()
    Path("paper", name).write_text("mine")
    assert name in bench("report o --publish paper", fails=True)
    assert contents("paper") == {name: b"mine"}


def test_a_table_of_ours_goes_with_its_report_unless_it_was_edited(bench):
    bench("run -m algo=uniform,linucb rounds=5 seeds=1 jobs=1 out=o")
    Path("o/differences.tex").write_text("edited")
    bench(f"{RUN} out=o")
    assert [path.name for path in Path("o").glob("differences.*")] == ["differences.tex"]
    assert "differences.tex" in bench("report o", fails=True)


def test_a_link_in_the_way_is_not_replaced(bench):
    Path("summary.csv").symlink_to("nowhere")
    assert "summary.csv" in bench(f"{RUN} out=.", fails=True)


@pytest.mark.parametrize("lost", [LIST, "report.md", "summary.csv"])
def test_a_report_without_a_list_redraws_and_spares_what_its_runs_do_not_give(bench, root, lost):
    shutil.copytree(root / "tests/fixtures/report", "old", ignore=lambda *_: [LIST, lost])
    theirs = ("table2.tex", "records.csv", "differences.md", "value.png")
    for name in theirs:
        Path("old", name).write_text("mine")
    bench("report old --publish old")
    bench(f"{RUN} out=old")
    assert "uniform" in Path("old/summary.csv").read_text()
    assert {Path("old", name).read_text() for name in theirs} == {"mine"}


def test_runs_alone_do_not_make_the_files_beside_them_ours(bench, tmp_path):
    store.write(made_up("linucb"), tmp_path)
    Path("summary.csv").write_text("mine")
    assert "summary.csv" in bench("report .", fails=True)


def test_a_disk_that_fills_during_a_plot_gets_a_message(bench, tmp_path, monkeypatch):
    store.write(made_up("linucb"), tmp_path)
    write = Path.write_bytes

    def until_full(path, content):
        if content.startswith(b"%PDF"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, content)

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", until_full)
        assert "cannot write regret.pdf: No space left" in bench("report .", fails=True)
    bench("report .")
