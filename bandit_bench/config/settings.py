"""The settings of one job, typed and checked. The general ones' defaults stand in configs/."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le, MinLen

from bandit_bench.data.encoding import Encoding
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.feedback import Feedback
from bandit_bench.interface import Problem
from bandit_bench.limits import MAX_ROUNDS, MAX_SEEDS
from bandit_bench.part import Count, Natural, Part, Positive
from bandit_bench.parts.needs import PolicyPart
from bandit_bench.parts.policy import Recipe
from bandit_bench.user_code import is_ours, locate
from bandit_bench.worlds import World

Mode = Literal["online", "offline"]
SeedCount = Annotated[int, Ge(1), Le(MAX_SEEDS)]


@dataclass(frozen=True)
class Algorithm:
    name: str
    target: Any  # a class, or its dotted path
    recipe: Recipe | None  # unless it is a class with a constructor of its own
    arguments: dict[str, Any]  # its `algo.*`, as a run records them
    changed: list[str]  # those that are not the protocol's
    transcription: str | None = None  # which is then run in its place

    @property
    def built_in(self) -> bool:
        return is_ours(self.target)

    @property
    def parts(self) -> list[PolicyPart]:
        return self.recipe.each() if self.recipe else []

    @property
    def has_network(self) -> bool:
        return any(part.is_network for part in self.parts)

    def make(self, problem: Problem, rng: np.random.Generator, **settings: Any) -> Any:
        target = locate(self.transcription or self.target, "algo._target_")
        if self.recipe is None:
            return target(problem, rng, **copy.deepcopy(self.arguments))
        return target(problem, rng, **self.recipe.settings() | settings)


class Settings(Part):
    mode: Mode
    algo: Algorithm
    data: str  # the world's name
    world: World
    protocol: str
    encodings: dict[str, Encoding]  # the defaults, for "tables" and for "images"
    behaviour: Behaviour
    feedback: Feedback
    rounds: Annotated[int, Ge(1), Le(MAX_ROUNDS)]
    seeds: SeedCount | Annotated[list[Natural], MinLen(1)]
    first_seed: Natural
    tune_seeds: SeedCount
    jobs: Count | None
    device: str
    lookahead: bool
    implementation: Literal["fast", "plain"]
    minutes: Positive | None
    tag: str | None
    out: Path
    resume: bool
    save: Path | None = None  # for the first seed's policy

    @property
    def seed_list(self) -> list[int]:
        if isinstance(self.seeds, int):
            return list(range(self.first_seed, self.first_seed + self.seeds))
        return list(dict.fromkeys(self.seeds))

    @property
    def metric(self) -> str:
        simulated_log = (self.mode, self.world.metric) == ("offline", "regret")
        return "suboptimality" if simulated_log else self.world.metric

    def workers(self, cores: int) -> int:
        """Workers would only take turns on a GPU, and each needs its own memory there."""
        return self.jobs or (cores if self.device == "cpu" else 1)

    def user_code(self, world: bool = True) -> list[Any]:
        """The classes and functions from outside this package."""
        named = [code for part in self.algo.parts for code in part.code()]
        every = [locate(self.algo.target, "algo._target_"), *self.world.code() * world, *named]
        return [code for code in every if not is_ours(code)]

    def identity(self) -> dict[str, Any]:
        """What decides a run's result, apart from the seed, the table and the source."""
        algo = {"name": self.algo.name} | self.algo.arguments
        algo |= {} if self.algo.built_in else {"_target_": self.algo.target}
        behaviour = {
            k: value for k, value in self.behaviour.settings().items() if value is not None
        }
        keys = ("mode", "protocol", "rounds", "device", "lookahead", "implementation", "tag")
        data = self.world.identity() | {"name": self.data}
        late = {"feedback": self.feedback.changed()} if self.feedback.changed() else {}
        return (
            late
            | {
                "algo": algo,
                "data": {"name": None} | data,
                "behaviour": behaviour if self.metric == "suboptimality" else None,
            }
            | {key: getattr(self, key) for key in keys}
        )
