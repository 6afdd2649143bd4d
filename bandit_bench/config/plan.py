"""All the jobs of one command, checked before any of them starts."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from omegaconf import OmegaConf

from bandit_bench import machine
from bandit_bench.config.compose import compose
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Choices, Sweep, expand
from bandit_bench.config.resolve import resolve
from bandit_bench.config.settings import Mode, Settings
from bandit_bench.errors import BenchError
from bandit_bench.limits import FIRST_TUNING_SEED

Grid = list[tuple[Choices, Settings]]  # each value of the tuned settings, and the job with them


@dataclass
class Plan:
    jobs: list[Settings] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)  # each one's winner becomes a job
    launcher: list[str] = field(default_factory=list)  # overrides of Hydra's own settings
    experiment: str | None = None
    asked: list[tuple[Mode, Choices]] = field(default_factory=list)  # for every job

    def every_job(self) -> list[Settings]:
        return self.jobs + [settings for grid in self.grids for _, settings in grid]

    @property
    def out(self) -> Path:
        return self.every_job()[0].out

    def workers(self) -> int:
        jobs = self.every_job()
        runs = sum(len(job.seed_list) for job in jobs) + sum(map(len, self.grids))
        return min(*(job.workers(machine.cores()) for job in jobs), runs)

    def configs(self, library: Library, which: str) -> list[str]:
        """As YAML: each "job"'s, that of "hydra" itself, or "all"."""
        configs = [] if which == "hydra" else [compose(library, *job).config for job in self.asked]
        if which != "job":
            hydra = OmegaConf.to_container(library.hydra_config(self.launcher).hydra)
            configs.insert(0, {"hydra": hydra})
        return [
            OmegaConf.to_yaml(json.loads(json.dumps(config, default=str))) for config in configs
        ]

    def add(self, library: Library, mode: Mode, choices: Choices, tuned: Sweep) -> None:
        """Adds a job or, with settings to be `tuned`, a grid."""
        self.asked += [(mode, choices | tried) for tried in expand(tuned)]
        if not tuned:
            self.jobs.append(resolve(library, mode, choices))
            return
        grid = [(tried, resolve(library, mode, choices | tried)) for tried in expand(tuned)]
        settings = grid[0][1]
        if settings.metric == "value":
            raise BenchError("tune cannot use data=log: it would choose on the rows that judge it")
        tuning = range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + settings.tune_seeds)
        if any(seed in tuning for seed in settings.seed_list):
            raise BenchError(f"seeds from {FIRST_TUNING_SEED} are for tuning: report on others")
        self.grids.append(grid)


def split_launcher(sweep: Sweep) -> tuple[Sweep, list[str]]:
    own = {key: values for key, values in sweep.items() if not key.startswith("hydra")}
    theirs = {key: str(values[0]) for key, values in sweep.items() if key not in own}
    return own, [word if f"{key}=" in word else f"{key}={word}" for key, word in theirs.items()]


def plain_plan(library: Library, mode: Mode, sweep: Sweep) -> Plan:
    sweep, launcher = split_launcher(sweep)
    if "tune_seeds" in sweep:
        raise BenchError("tune_seeds has no effect outside `bandit-bench tune`")
    plan = Plan(launcher=launcher)
    for choices in expand(sweep):
        plan.add(library, mode, choices, {})
    return plan


def tuning_plan(library: Library, sweep: Sweep) -> Plan:
    """The algorithm's settings and the encoding are tuned, once for each value of the others."""
    sweep, launcher = split_launcher(sweep)
    grid = {
        key: values
        for key, values in sweep.items()
        if len(values) > 1 and (key.startswith("algo.") or key == "data.encoding")
    }
    grid.pop("algo._target_", None)
    if not grid:
        raise BenchError("tune needs values to choose from, such as algo.alpha=0.1,0.3,1")
    plan = Plan(launcher=launcher)
    for choices in expand({key: values for key, values in sweep.items() if key not in grid}):
        entries = library.compose("config", {"algo": choices.get("algo", "custom")})["algo"]
        offline = "behaviour" in choices or ("offline" in entries and "online" not in entries)
        plan.add(library, "offline" if offline else "online", choices, grid)
    return plan
