"""An experiment is a YAML file of sweeps. docs/reproducing.md describes the format."""

import shlex
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from bandit_bench.config.files import CONFIGS, read_yaml
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Choices, Sweep, expand, parse
from bandit_bench.config.plan import Plan, split_launcher
from bandit_bench.config.resolve import resolve
from bandit_bench.config.settings import Mode
from bandit_bench.errors import BenchError

# For these, a value that the experiment has selects its jobs. Any other value replaces theirs.
_SELECTORS = ("protocol", "algo", "data", "behaviour", "implementation", "lookahead")


class _Sweep(BaseModel, extra="forbid", coerce_numbers_to_str=True, defer_build=True):
    run: str
    tune: str = ""
    needs: Literal["gpu"] | None = None


class _Experiment(BaseModel, extra="forbid", coerce_numbers_to_str=True, defer_build=True):
    about: str = ""
    mode: Mode = "online"
    settings: str = ""  # as if the user had typed them, unless the user types others
    sweeps: list[_Sweep]


def plans(library: Library, name: str, sweep: Sweep) -> list[Plan]:
    sweep, launcher = split_launcher(sweep)
    root = Path(sweep.get("out", [read_yaml(CONFIGS / "config.yaml")["out"]])[0])
    if name == "all":
        files = list(library.files("experiment").values())
    else:
        own = name.endswith(".yaml") and Path(name).is_file()
        files = [Path(name) if own else library.file("experiment", name)]
    result = []
    for file in files:
        out = root if "out" in sweep and name != "all" else root / file.stem
        plan = Plan(launcher=launcher, experiment=file.stem)
        _fill(plan, library, _read(file), sweep | {"out": [str(out)]})
        result.append(plan)
    return result


def _read(file: Path) -> _Experiment:
    try:
        return _Experiment(**read_yaml(file))
    except ValidationError as error:
        first = error.errors()[0]
        raise BenchError(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _parse(line: str) -> Sweep:
    return parse(shlex.split(line), multirun=True)


def _fill(plan: Plan, library: Library, experiment: _Experiment, user: Sweep) -> None:
    usual = _parse(experiment.settings)
    if "algo._target_" in user:
        user = {"algo": ["custom"]} | user
    # A sweep's own algorithms stand, unless the user names others.
    every = {"algo": usual.pop("algo")} if "algo" in usual else {}
    user = usual | user
    on_gpu = user.get("device", ["cpu"]) != ["cpu"]
    jobs: list[tuple[Choices, Sweep]] = [
        (choices, {key: values for key, values in _parse(part.tune).items() if key not in user})
        for part in experiment.sweeps
        if on_gpu or part.needs != "gpu"
        for choices in expand(every | _parse(part.run))
    ]
    for key, values in user.items():
        jobs = [job for value in values for job in _with(jobs, key, value)]
    distinct = {repr((sorted(choices.items()), grid)): (choices, grid) for choices, grid in jobs}
    for choices, grid in distinct.values():
        on_cpu = choices | {"device": "cpu"}
        if on_gpu and not resolve(library, experiment.mode, on_cpu).algo.has_network:
            choices = on_cpu
        plan.add(library, experiment.mode, choices, grid)
    if not distinct:
        raise BenchError(f"{plan.experiment} has no job to run")


def _with(jobs: list[tuple[Choices, Sweep]], key: str, value: Any) -> list[tuple[Choices, Sweep]]:
    if key in _SELECTORS and any(choices.get(key) == value for choices, _ in jobs):
        jobs = [(choices, grid) for choices, grid in jobs if choices.get(key, value) == value]
    elif key == "algo":  # one of a user's need not have a window
        jobs = [({k: v for k, v in own.items() if k != "algo.window"}, grid) for own, grid in jobs]
    return [(choices | {key: value}, grid) for choices, grid in jobs]
