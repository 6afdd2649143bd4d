import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bandit_bench.execution import store
from bandit_bench.report import formats, tables
from bandit_bench.report.curves import curves
from bandit_bench.report.groups import arrange
from bandit_bench.report.statistics import interval
from tests.runs import made_up, seeds


def test_an_interval_is_students_t():
    values = [3.0, 5, 4, 9]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (interval(values).low, interval(values).high) == pytest.approx(expected)
    assert str(interval([1200, 1300])) == "1,250 ± 635"
    assert str(interval([0.0123])) == "0.0123"


def test_differences_are_paired_on_the_seeds_that_both_have():
    runs = seeds("linucb", [100, 500, 900, 5000]) + seeds("neural_linucb", [90, 490, 890])
    row = tables.differences(arrange(runs)).iloc[0]
    assert (row["shared seeds"], row["first minus second"]) == (3, "-10.0 ± 0.0")
    assert row["seeds won by first"] == 3


def test_unlike_runs_are_kept_apart_and_label_themselves():
    def other(run, **changes):
        return dataclasses.replace(run, header=dataclasses.replace(run.header, **changes))

    widths = [run for m in (1000, 100) for run in seeds("neural_linucb", [1, 2], changed={"m": m})]
    (linear,) = seeds("linucb", [5])
    first, second = arrange(
        [*widths, linear, other(linear, source="edited"), other(linear, table="x")]
    )
    assert [group.legend for group in first.groups] == [
        "LinUCB source=edited (paper)",
        "LinUCB source=source (paper)",
        "Neural-LinUCB m=100 (paper)",
        "Neural-LinUCB m=1000 (paper)",
    ]
    assert (first.title, second.title) == ("Statlog table=table", "Statlog table=x")


def test_users_text_stays_text():
    frame = pd.DataFrame({"=name": ["=1+1", "a|b *c* <i> $x_1$ 5% \\", "-3 ± 1"], "n": [-1, 2, 3]})
    assert formats.as_csv(frame).splitlines()[:2] == ["'=name,n", "'=1+1,-1"]
    assert "-3 ± 1,3" in formats.as_csv(frame).replace("'-", "")
    assert r"a\|b \*c\* \<i\> \$x_1\$ 5% \\" in formats.as_markdown(frame)
    assert r"\textless{}i\textgreater{} \$x\_1\$ 5\% \textbackslash{}" in formats.as_latex(frame)


def test_names_that_look_like_mathematics_or_columns_do_no_harm(bench, tmp_path):
    data = {"name": "file", "path": "$\\frac{$.csv"}
    store.write(made_up("_$\\oops$", data=data, changed={"seed": 7, "regret": 0}), tmp_path)
    bench("report .")
    row = pd.read_csv("summary.csv").iloc[0]
    assert (row.seed, row["algo.seed"], row.regret) == (0, 7, 10)


def test_a_published_digest_redraws_the_same_report(bench, tmp_path):
    for seed in range(3):
        store.write(made_up("linucb", seed, np.random.default_rng(seed).random(999)), tmp_path)
    bench("report . --publish small")
    first = {path.name: path.read_bytes() for path in Path("small").iterdir()}
    bench("report small")
    assert {path.name: path.read_bytes() for path in Path("small").iterdir()} == first
    assert {
        "regret.png",
        "regret.pdf",
        "means.csv",
        "means.md",
        "means.tex",
        "report.md",
    } < first.keys()


def test_the_committed_results_come_from_their_digests(root, bench):
    digests = list(root.glob("results/*/digest.parquet"))
    assert digests
    for digest in digests:
        bench("report", digest.parent, "--publish", digest.parent.name)
        redrawn = Path(digest.parent.name, "report.md").read_text("utf-8")
        assert redrawn == digest.with_name("report.md").read_text("utf-8")


def test_a_character_that_the_font_lacks_is_named(bench, tmp_path):
    store.write(made_up("linucb", tag="é 顧客"), tmp_path)
    assert "the plot's font lacks '顧客'" in bench("report .")


def test_unequal_encodings_are_named_in_the_legend_and_the_table():
    def panels(encoding):
        runs = seeds("neural_linucb", [1], protocol="tuned", data={"name": "x", "encoding": "bins"})
        data = {"name": "x", "encoding": encoding}
        return arrange(runs + seeds("linucb", [2], protocol="tuned", data=data, tag="mine"))

    assert [group.legend for group in panels("standard")[0].groups] == [
        "mine encoding=standard (tuned)",
        "Neural-LinUCB encoding=bins (tuned)",
    ]
    assert tables.means(panels("standard")).encoding.tolist() == ["standard", "bins"]
    assert "encoding" not in tables.means(panels("bins")).to_string()


def test_a_users_algorithm_is_not_called_tuned(bench, tmp_path):
    store.write(made_up("Mine", protocol="tuned", changed={"_target_": "my.Mine"}), tmp_path)
    bench("report .")
    assert "tuned" not in Path("report.md").read_text("utf-8")
    assert arrange(store.read_folder(tmp_path)[0])[0].groups[0].legend == "Mine"


def test_two_seeds_get_a_band_that_is_possible_and_equal_curves_both_show():
    runs = [made_up(a, s, [s] * 300).thinned() for a in ("linucb", "lin_ts") for s in (0, 1)]
    (axes,) = curves(arrange(runs)).axes
    assert axes.get_ylim() == pytest.approx((0, 300), abs=16)
    first, second = (set(line.get_xdata()[line.get_markevery()]) for line in axes.lines)
    assert first
    assert not first & second
