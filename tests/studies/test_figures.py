import matplotlib.colors
import pytest

from bandit_bench.report import folder
from bandit_bench.report.groups import arrange
from bandit_bench.studies import sections


@pytest.fixture
def drawn(root):
    def draw(name, stem):
        plot = next(each for each in sections(name) if each.stem == stem)
        return plot.draw(plot.select(arrange(folder.load(root / "results" / name))))

    return draw


@pytest.mark.parametrize("stem", ["regret", "regret_late_start"])
def test_each_figure_1_has_five_curves_of_ours_and_the_preprints(drawn, stem):
    figure = drawn("figure1", stem)
    assert [len(axes.lines) for axes in figure.axes] == [6, 6, 6, 5]  # the preprint has no MNIST
    assert "preprint" in figure.legends[0].get_texts()[-1].get_text()


def test_figure_2_names_the_widths_as_the_paper_does_and_darkens_with_them(drawn):
    paper, tuned = drawn("figure2", "regret").axes
    assert paper.get_title() != tuned.get_title()
    assert tuned.get_legend().get_texts()[3].get_text() == "width (10000, 10000), version 0.1.0"
    lightness = [matplotlib.colors.to_rgb(line.get_color())[1] for line in tuned.lines]
    assert lightness == sorted(set(lightness), reverse=True)


@pytest.mark.parametrize(("name", "stem"), [("worlds", "recent"), ("long", "regret")])
def test_no_legend_covers_a_panel(drawn, name, stem):
    figure = drawn(name, stem)
    figure.draw_without_rendering()
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    boxes = [legend.get_window_extent() for legend in legends]
    assert boxes
    assert not any(box.overlaps(axes.bbox) for box in boxes for axes in figure.axes)


def test_long_names_of_rows_leave_room_for_each_panels_axis(drawn):
    figure = drawn("ablation", "regret")
    figure.draw_without_rendering()
    left, right = (axes.xaxis.label.get_window_extent() for axes in figure.axes)
    assert not left.overlaps(right)


def test_crowded_panels_share_their_rows_and_a_column_of_names(drawn):
    drifting, flat = drawn("worlds", "regret").axes[:2]
    names = [label.get_text() for label in drifting.get_yticklabels()]
    assert not any(label.get_text() for label in flat.get_yticklabels())
    rows = {names[line.get_ydata()[0]] for line in flat.lines}
    assert rows == {name for name in names if "window" not in name} != set(names)


@pytest.mark.parametrize(
    "name", ["preprint", "figure1", "figure2", "table2", "ablation", "records", "offline"]
)
def test_a_studys_page_opens_with_its_figure_and_what_was_found(root, name):
    blocks = (root / "results" / name / "report.md").read_text("utf-8").split("\n\n")
    first = 3 if name == "table2" else 1  # after the paper's table
    assert blocks[first].startswith("![")
    assert blocks[first + 1].endswith(".")
