"""Sorts runs into curves and panels, and names each by whatever sets it apart."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from bandit_bench.execution.store import Header, Run
from bandit_bench.report.statistics import Interval, interval
from bandit_bench.report.style import colours, rank, title

_OWN_COLUMNS = ("rounds", "device", "lookahead", "implementation")
_INPUTS = ("encoding", "items")  # what a policy is shown of a problem
# These make another problem of a data set, so a title always names them.
_VARIANTS = (
    "data.delta",
    "data.pay",
    "data.order",
    "data.switch",
    "feedback.delay",
    "feedback.every",
)


def grouped[T](items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def task_settings(header: Header) -> dict[str, Any]:
    """What makes the problem. Runs that agree in these can be compared seed by seed."""
    config = header.config
    data = {f"data.{k}": v for k, v in config["data"].items() if k not in ("name", *_INPUTS)}
    behaviour = {f"behaviour.{k}": v for k, v in (config["behaviour"] or {}).items() if k != "name"}
    feedback = {f"feedback.{key}": value for key, value in config.get("feedback", {}).items()}
    return data | behaviour | feedback | {"table": header.table}


def algo_settings(header: Header) -> dict[str, Any]:
    config = header.config
    params = {key: value for key, value in config["algo"].items() if key != "name"}
    own = {key: config[key] for key in _OWN_COLUMNS}
    own |= {"encoding": config["data"].get("encoding"), "source": header.source}
    own |= {"items": config["data"]["items"]} if "items" in config["data"] else {}
    return {f"algo.{key}" if key in own else key: value for key, value in params.items()} | own


@dataclass
class Group:
    """Runs that differ in nothing but the seed."""

    runs: list[Run]
    label: str = ""  # without the protocol
    colour: str = "black"  # its algorithm's, in this report
    shade: int = 0  # its place among that algorithm's labels, in all the panels

    @property
    def header(self) -> Header:
        return self.runs[0].header

    @property
    def algo(self) -> str:
        return str(self.header.config["algo"]["name"])

    @property
    def data(self) -> str:
        return str(self.header.config["data"]["name"])

    @property
    def experiment(self) -> str | None:
        return self.header.about.get("experiment")

    @property
    def protocol(self) -> str:
        return str(self.header.config["protocol"])

    @property
    def version(self) -> str:
        return str(self.header.about["version"])

    @property
    def rounds(self) -> int:
        return int(self.header.config["rounds"])

    @property
    def metric(self) -> str:
        return self.runs[0].metric

    @property
    def name(self) -> str:
        given = self.header.about.get("name") or self.header.config["tag"]
        return str(given or title("algo", self.algo))

    @property
    def problem(self) -> str:
        """The name of its data set, and of who wrote its log."""
        data, behaviour = (self.header.config[key] for key in ("data", "behaviour"))
        is_file = "path" in data and "_target_" not in data
        name = PurePath(data["path"]).name if is_file else title("data", self.data)
        name = self.header.about.get("title", name)
        return f"{name}, {behaviour['name']} log" if behaviour else str(name)

    @property
    def encoding(self) -> str | None:
        return self.header.config["data"].get("encoding")  # type: ignore[no-any-return]

    @property
    def online(self) -> bool:
        return bool(self.header.config["mode"] == "online")

    @property
    def costs(self) -> bool:
        return self.metric == "value" and "cost" in self.header.config["data"]

    @property
    def variant(self) -> dict[str, Any]:
        """The settings by which its problem differs from the plain data set."""
        settings = task_settings(self.header)
        own = self.data == "mushroom_risk" and settings.get("data.order") == "resample"
        return {k: settings[k] for k in _VARIANTS if k in settings and not (own and "order" in k)}

    @property
    def built_in(self) -> bool:
        """A protocol sets the values of our algorithms. A user's has its own."""
        return "_target_" not in self.header.config["algo"]

    @property
    def legend(self) -> str:
        return f"{self.label} ({self.protocol})" if self.built_in else self.label

    def measure(self, name: str) -> pd.Series:
        """By seed, with NaN where a run does not have it."""
        values = {run.header.seed: run.measures.get(name) for run in self.runs}
        return pd.Series(values, dtype=np.float64)

    @cached_property
    def outcome(self) -> pd.Series:
        return self.measure(self.metric)

    @property
    def percent(self) -> pd.Series:
        """Regret as a percentage of a uniform policy's, on the seeds where that is known."""
        uniform = self.measure("uniform_regret")
        return (100 * self.outcome / uniform[uniform > 0]).dropna()

    def curves(self, name: str | None = None) -> tuple[Any, Any]:
        """The rounds, and (seeds, rounds) values of the metric or of another column."""
        values = np.stack([run.steps[name or self.metric] for run in self.runs])
        return self.runs[0].steps["round"], values

    def minus(self, other: Group) -> Interval:
        """The difference in outcome, on the seeds that both have."""
        return interval((self.outcome - other.outcome).dropna())


@dataclass
class Panel:
    """The groups that played one problem."""

    title: str
    groups: list[Group]

    @property
    def config(self) -> dict[str, Any]:
        return self.groups[0].header.config

    @property
    def metric(self) -> str:
        return self.groups[0].metric


def arrange(runs: list[Run]) -> list[Panel]:
    ordered = sorted(runs, key=lambda run: run.header.seed)
    groups = sorted(map(Group, grouped(ordered, lambda run: run.header.group)), key=_order)

    # An experiment that tags the steps from one protocol to another keeps them in one panel.
    tagged = [group for group in groups if group.experiment and group.header.config["tag"]]
    steps = grouped(tagged, lambda group: (group.problem, group.experiment))
    walks = {
        (each[0].problem, each[0].experiment)
        for each in steps
        if len({group.protocol for group in each}) > 1
    }

    def panel_key(group: Group) -> Hashable:
        protocol = None if (group.problem, group.experiment) in walks else group.protocol
        return (
            group.problem,
            group.online,
            group.metric,
            repr(task_settings(group.header)),
            protocol,
        )

    panels = [
        Panel("", sorted(members, key=lambda group: group.header.config["tag"] or "\uffff"))
        for members in grouped(groups, panel_key)
    ]
    for namesakes in grouped(panels, lambda panel: panel.groups[0].problem):
        apart = differences([task_settings(panel.groups[0].header) for panel in namesakes])
        for panel, words in zip(namesakes, apart, strict=True):
            variant = panel.groups[0].variant
            words = [word for word in words if word.partition("=")[0] not in _VARIANTS]
            words += [f"{key.partition('.')[2]}={spelled(each)}" for key, each in variant.items()]
            panel.title = " ".join([panel.groups[0].problem, *words])
            _label(panel.groups, [group for each in namesakes for group in each.groups])
    _colour([group for panel in panels for group in panel.groups])
    return panels


def _colour(groups: list[Group]) -> None:
    inks = colours([group.algo for group in groups])
    # An untagged group comes first among those of its algorithm, and so has the plain look.
    for same in grouped(
        sorted(groups, key=lambda g: bool(g.header.config["tag"])), lambda g: g.algo
    ):
        for shade, namesakes in enumerate(grouped(same, lambda group: group.label)):
            for group in namesakes:
                group.colour, group.shade = inks[group.algo], shade


def _order(group: Group) -> tuple[Any, ...]:
    config = group.header.config
    settings = [
        (
            key,
            (0, value, "")
            if isinstance(value, int | float)
            else (1 if value else -1, 0, str(value)),
        )
        for key, value in algo_settings(group.header).items()
    ]
    behaviour = (config["behaviour"] or {}).get("name", "")
    problem = (
        config["mode"] == "offline",
        rank("behaviour", behaviour),
        group.protocol,
        rank("data", config["data"]["name"]),
    )
    return *problem, rank("algo", group.algo), settings


def _label(groups: list[Group], on_same_data: list[Group]) -> None:
    same_length = len({group.rounds for group in groups}) == 1
    for namesakes in grouped(groups, lambda group: (group.name, group.algo, group.protocol)):
        settings = [algo_settings(group.header) for group in namesakes]
        if namesakes[0].built_in:  # a setting that an earlier version lacked tells nothing
            settings = [
                {k: v for k, v in s.items() if all(k in o for o in settings)} for s in settings
            ]
        apart = differences(settings)
        for group, words in zip(namesakes, apart, strict=True):
            config = group.header.config
            if group.protocol != "tuned" and not config["tag"]:  # so as not to pass for the paper's
                changed = group.header.about["changed"].items()
                words += [f"{key.partition('.')[2]}={spelled(value)}" for key, value in changed]
            words += [] if same_length else [f"rounds={group.rounds}"]
            # Across panels, the protocol in a built-in algorithm's legend tells the encoding.
            if len({each.encoding for each in (groups if group.built_in else on_same_data)}) > 1:
                words.append(f"encoding={group.encoding}")
            words = [word for word in words if not word.startswith("items=")]
            items = {each.header.config["data"].get("items") for each in groups}
            if (own := config["data"].get("items")) and len(items) > 1:  # a checksum if need be
                words.append(f"items={own if len(items - {None}) > 1 else own.rpartition('#')[0]}")
            group.label = " ".join([group.name, *dict.fromkeys(words)])


def differences(settings: list[dict[str, Any]]) -> list[list[str]]:
    """For each, `key=value` for the keys in which they are not all alike."""
    keys = dict.fromkeys(key for each in settings for key in each)
    varying = [key for key in keys if len({repr(each.get(key)) for each in settings}) > 1]

    def word(key: str, value: Any) -> str:
        return f"{key}={value[:6] if key in ('source', 'table') else spelled(value)}"

    return [[word(k, each[k]) for k in varying if each.get(k) is not None] for each in settings]


def spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(spelled, value))}]"
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def of_experiment(name: str, panels: list[Panel]) -> list[Group]:
    return [group for panel in panels for group in panel.groups if group.experiment == name]


def only(panels: list[Panel], keep: Callable[[Group], bool]) -> list[Panel]:
    """The panels with only some groups, and without those that then have none."""
    kept = (Panel(panel.title, [*filter(keep, panel.groups)]) for panel in panels)
    return [panel for panel in kept if panel.groups]
