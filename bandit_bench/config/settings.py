"""The settings of one job, typed and checked. Their defaults stand in configs/."""

from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Lt, MinLen
from pydantic import BaseModel, ConfigDict

from bandit_bench.models.spec import Count, Natural, NonNegative, Positive, Share

MAX_ARMS = 1_000
MAX_FEATURES = 20_000  # after encoding
MAX_ROUNDS = 100_000_000
MAX_SEEDS = 100_000
FIRST_TUNING_SEED = 1000

Mode = Literal["online", "offline"]
Encoding = Literal["unit", "standard", "bins", "pixels", "components"]
SeedCount = Annotated[int, Ge(1), Le(MAX_SEEDS)]


class Checked(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Algo(Checked):
    name: str
    target: Any  # a class, or its dotted path
    params: dict[str, Any]
    changed: list[str]  # the params that are not the protocol's
    built_in: bool
    encodings: dict[str, Encoding]  # the defaults, for "tables" and for "images"


class Data(Checked):
    name: str
    kind: Literal["known", "synthetic", "file", "openml", "log"]
    encoding: Encoding | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    # a table that we know, or any on OpenML
    id: Count | None = None
    shape: tuple[int, int] | None = None
    first_rows: Count | None = None
    # a user's file or DataFrame
    path: str | None = None
    frame: Any = None
    label: str | None = None
    action: str | None = None
    reward: str | None = None
    propensity: str | None = None
    holdout: Annotated[float, Gt(0), Lt(1)] = 0.0
    # a synthetic task
    arms: Annotated[int, Ge(2), Le(MAX_ARMS)] = 0
    features: Annotated[int, Ge(1), Le(MAX_FEATURES)] = 0
    noise: NonNegative = 0.0


class Behaviour(Checked):
    name: str
    epsilon: Share
    lam: Positive | None = None
    alpha: NonNegative | None = None


class Settings(Checked):
    mode: Mode
    algo: Algo
    data: Data
    protocol: str
    behaviour: Behaviour | None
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

    @property
    def seed_list(self) -> list[int]:
        if isinstance(self.seeds, int):
            return list(range(self.first_seed, self.first_seed + self.seeds))
        return list(dict.fromkeys(self.seeds))

    @property
    def metric(self) -> str:
        if self.mode == "online":
            return "regret"
        return "value" if self.data.kind == "log" else "suboptimality"

    @property
    def has_network(self) -> bool:
        return self.algo.built_in and "m" in self.algo.params

    @property
    def has_user_code(self) -> bool:
        return not self.algo.built_in or self.algo.params.get("trunk") is not None

    def identity(self) -> dict[str, Any]:
        """What decides a run's result, apart from the seed, the table and the source."""
        algo = {"name": self.algo.name} | self.algo.params
        if not self.algo.built_in:
            algo["_target_"] = self.algo.target
        data = self.data.model_dump(
            exclude={"kind", "shape", "frame"}, exclude_defaults=True, mode="json"
        )
        behaviour = self.behaviour and self.behaviour.model_dump(exclude_none=True)
        keys = {"mode", "protocol", "rounds", "device", "lookahead", "implementation", "tag"}
        return {"algo": algo, "data": data, "behaviour": behaviour} | self.model_dump(include=keys)
