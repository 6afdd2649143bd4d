"""The claims of NeuraLCB's slides, judged with our automatic β and with a fixed one."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from bandit_bench.report.curves import Look, curves, usual_look
from bandit_bench.report.groups import Group, Panel, grouped
from bandit_bench.report.statistics import interval
from bandit_bench.report.style import colour, title
from bandit_bench.studies.claims import MARGIN, Finding, at_most, compare, standing

OFFLINE_MARGIN = 0.01  # an adaptive log may have this much more sub-optimality, if that is larger
LINEAR = 1.2  # the largest exponent of n that counts as linear
_TASK = {"arms": 30, "features": 20, "noise": 0.1}
_RECORDS = {"mushroom": 6499, "statlog": 15_000, "adult": 15_000, "mnist": 15_000}
_RECORDS |= dict.fromkeys(("quadratic", "quadratic_form", "cosine"), 10_000)
_BEHAVIOURS = (
    {"name": "near_optimal", "epsilon": 0.1},
    {"name": "adaptive", "epsilon": 0.1, "lam": 0.1, "alpha": 0.1},
)


def findings(panels: list[Panel]) -> Iterator[Finding]:
    every = []
    for panel in (panel for panel in panels if panel.metric == "suboptimality"):
        for groups in grouped(panel.groups, lambda group: (group.protocol, group.rounds)):
            for ours in standing(groups, "neuralcb", free=("algo.beta",)):
                if _is_fixed(ours) or "algo.beta" not in ours.header.about["changed"]:
                    every.append(ours)
                    yield from _on_one_log(panel.title, ours, groups)
    yield from _on_adaptive_logs(every)


def draw(panels: list[Panel]) -> Figure:
    """Each log has a fixed β of its own, which the tables give, so that one legend can serve."""

    def look(group: Group, panel: Panel) -> Look:
        usual, both = usual_look(group, panel), [g for g in panel.groups if g.algo == "neuralcb"]
        if group.algo != "neuralcb" or sorted(map(_is_fixed, both)) != [False, True]:
            return usual
        label = f"{_claim(group.name, group)} ({group.protocol})"
        return Look(label, colour(group.algo), "-" if _is_fixed(group) else ":")

    return curves(panels, look)


def _is_fixed(group: Group) -> bool:
    """The slides take β as given, so it may be chosen on tuning seeds, and never on these."""
    about = group.header.about
    return "tuning" in about and about["changed"].get("algo.beta", "auto") != "auto"


def _claim(text: str, group: Group) -> str:
    return f"{text}, with {'a fixed' if _is_fixed(group) else 'the automatic'} beta"


def _speaks(group: Group) -> bool:
    config = group.header.config
    return (
        (group.protocol, _is_fixed(group)) == ("paper", True)
        and group.rounds == _RECORDS.get(group.data)
        and config["behaviour"] in _BEHAVIOURS
        and ("arms" not in config["data"] or _TASK.items() <= config["data"].items())
    )


def _on_one_log(data: str, ours: Group, groups: list[Group]) -> Iterator[Finding]:
    for text, algo in (
        ("pessimism beats greedy", "neural_greedy"),
        ("neural beats linear", "lin_lcb"),
    ):
        yield from compare(_claim(text, ours), data, [ours], standing(groups, algo), _speaks(ours))
    exponent = interval(ours.measure("cost_exponent").dropna())
    claim, evidence = (
        _claim("cost is linear in n", ours),
        f"time grows as n to the power {exponent}",
    )
    yield Finding(claim, data, ours.protocol, at_most(exponent, LINEAR), evidence, _speaks(ours))


def _on_adaptive_logs(groups: list[Group]) -> Iterator[Finding]:
    def task(group: Group) -> object:
        rest = group.header.config | {"behaviour": None, "algo": _is_fixed(group)}
        return repr(rest), group.header.table

    for same in grouped(groups, task):
        by_name = {group.header.config["behaviour"]["name"]: group for group in same}
        if {"adaptive", "near_optimal"} <= by_name.keys():
            adaptive, other = by_name["adaptive"], by_name["near_optimal"]
            allowed = (MARGIN * other.outcome).clip(lower=other.outcome + OFFLINE_MARGIN)
            excess = interval((adaptive.outcome - allowed).dropna())
            yield Finding(
                _claim("adaptive logs work as well", other),
                title("data", other.data),
                other.protocol,
                at_most(excess, 0),
                f"adaptive minus near_optimal and its margin: {excess}",
                _speaks(adaptive) and _speaks(other),
            )
