import itertools
import shutil
import subprocess
from pathlib import Path

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import bandit_bench
from bandit_bench.execution import store
from bandit_bench.report import figures, sweeps
from bandit_bench.report.curves import curves
from bandit_bench.report.groups import arrange
from bandit_bench.report.style import colours
from tests.runs import made_up, seeds


@pytest.fixture
def folders():
    for folder, algos in (("a", {"linucb": 5, "lin_ts": 7}), ("b", {"uniform": 9, "linucb": 5})):
        Path(folder).mkdir()
        for (algo, regret), data, seed in itertools.product(
            algos.items(), ("magic", "x_&"), (0, 1)
        ):
            run = made_up(algo, seed, [regret + seed], protocol="tuned", data={"name": data})
            store.write(run, Path(folder))


@pytest.mark.usefixtures("folders")
def test_several_folders_are_reported_together_selected_and_renamed(bench):
    bench("report a b --to all")
    assert len(pd.read_csv("all/summary.csv")) == 12
    words = "report a b --only algo=linucb,uniform --only seed=0 --to some --rename"
    bench(*words.split(), "linucb=Ours (α=1)", "--rename", "Magic=MAGIC")
    assert pd.read_csv("some/overview.csv", dtype=str).to_dict("list") == {
        "algorithm": ["Uniform", "Ours (α=1)"],
        "MAGIC": ["9.00", "5.00"],
        "x_&": ["9.00", "5.00"],
    }
    assert [path.name for path in Path("a").iterdir()] == ["raw"]


@pytest.mark.usefixtures("folders")
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--only algo=linubc", "Did you mean 'linucb'"),
        ("--only alog=linucb", "Did you mean 'algo'"),
        ("--only linucb", "must look like"),
        ("--rename linubc=Ours", "unknown name for --rename"),
        ("--style gplot", "Did you mean 'ggplot'"),
        ("--width 0.1", "from 2 to 50"),
    ],
)
def test_a_bad_option_is_named(words, message, bench):
    assert message in bench(f"report a {words}", fails=True)


@pytest.mark.usefixtures("folders")
def test_the_latex_table_has_the_best_in_bold_and_no_constant_column(bench):
    bench("report a b --to o")
    lines = Path("o/overview.tex").read_text("utf-8").splitlines()
    assert lines[2] == r"algorithm & Magic & x\_\& \\"
    assert [line.partition(" &")[0] for line in lines if line.count("textbf") == 2] == ["LinUCB"]
    if not shutil.which("pdflatex"):
        return
    tables = "".join(rf"\input{{o/{path.name}}}\par " for path in Path("o").glob("*.tex"))
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("page.tex").write_text(preamble + tables + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "page.tex"], check=True, capture_output=True)


@pytest.mark.usefixtures("folders")
def test_figures_take_a_users_style_and_width(bench):
    Path("mine.mplstyle").write_text("figure.facecolor: black\nsavefig.dpi: 100\nfont.size: 6")
    bench("report a --to o --style mine.mplstyle --width 3.25")
    for name in ("regret", "ranking", "frontier"):
        image = matplotlib.image.imread(f"o/{name}.png")
        assert (image.shape[1], image[0, 0, :3].sum()) == (325, 0)

    def draw():
        figure = curves(arrange(seeds("linucb", [1, 2])))
        assert (figure.get_figwidth(), figure.axes[0].lines[0].get_linewidth()) == (4, 3)
        assert figure.axes[0].lines[0].get_color() == to_rgb("red")
        return figure

    cycle = matplotlib.cycler(color=["red", "blue"])
    with matplotlib.rc_context(
        {"figure.figsize": (4, 3), "lines.linewidth": 3, "axes.prop_cycle": cycle}
    ):
        figures.render(draw, "plot")


def test_a_users_algorithms_get_colours_far_from_each_other_and_from_ours():
    inks = colours(["linucb", "neural_linucb", *(f"Mine{number}" for number in range(5))])
    pairs = itertools.combinations(map(to_rgb, inks.values()), 2)
    assert min(np.linalg.norm(np.subtract(*pair)) for pair in pairs) > 0.3


def test_a_sweep_of_one_setting_is_a_line_and_of_two_a_heat_map():
    def swept(*settings):
        runs = [
            run
            for each in settings
            for run in seeds("linucb", [sum(each.values())] * 2, changed=each)
        ]
        return sweeps.draw(arrange(runs)).axes[0]

    axes = swept(*({"m": m, "k": m} for m in (100, 1, 10)))  # these two move together
    assert (axes.get_xscale(), axes.lines[0].get_xydata().tolist()) == (
        "log",
        [[1, 2], [10, 20], [100, 200]],
    )
    axes = swept(*({"m": m, "L": L} for m in (10, 20) for L in (1, 2, 3)))
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("m", "L")
    assert axes.images[0].get_array().tolist() == [[11, 12, 13], [21, 22, 23]]


def test_a_sweep_of_the_delay_is_plotted_and_runs_lie_apart_from_the_report(bench):
    bench("run -m algo=linucb data=linear feedback.delay=0,10,100 rounds=300 seeds=2 jobs=1 out=o")
    assert Path("o/sweep.png").exists()
    assert (len([*Path("o/raw").iterdir()]), [*Path("o").glob("*.parquet")]) == (6, [])
    bench("run algo=linucb data=linear rounds=300 seeds=1 out=o")
    assert not Path("o/sweep.png").exists()  # it would pass for this report's


def test_of_a_users_edited_code_only_the_newest_is_drawn(bench):
    source = "class Mine:\n def __init__(s, p, r): ...\n def update(s, *a): ..."
    source += "\n def select(s, x): return {}"
    for arm, data in ((0, "linear"), (0, "flat"), (1, "linear")):
        exec(source.format(arm), cell := {"__name__": "notebook"})
        bandit_bench.run(algo=cell["Mine"], data=data, rounds=20, seeds=1, out="o", quiet=True)
    assert "2 of its runs, from older versions, are left out" in bench("report o")
    assert "older versions" in Path("o/report.md").read_text("utf-8")
    assert pd.read_csv("o/pulls.csv").query("`mean pulls` > 0").arm.tolist() == [1]
    bench("report o --all-versions")
    assert len(pd.read_csv("o/summary.csv")) == len(bandit_bench.load_results("o")) == 3
