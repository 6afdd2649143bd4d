"""The values that each `algo.*` setting may take, and when it would have no effect."""

import functools
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, get_type_hints

from annotated_types import Gt, Lt
from pydantic import ConfigDict, TypeAdapter, ValidationError

from bandit_bench.errors import BenchError
from bandit_bench.models.spec import Count, NetworkSpec, NonNegative, Positive, Share, Warmup

Params = dict[str, Any]

TYPES: dict[str, Any] = get_type_hints(NetworkSpec, include_extras=True) | {
    "lam": Positive,
    "alpha": NonNegative | Literal["theorem"],
    "beta": NonNegative | Literal["auto", "theorem"],
    "warmup": Warmup,
    "intercept": bool,
    "readout": Literal["ridge", "learned"],
    "rebuild": bool,
    "covariance": Literal["diagonal", "full"],
    "nu": NonNegative,
    "delta": Annotated[float, Gt(0), Lt(1)],
    "M": NonNegative,
    "S": NonNegative,
    "a0": Positive,
    "b0": Positive,
    "epsilon": Share,
    "gamma": Positive,
    "bandwidth": Positive,
    "records": Count,
}

_TRAINING = (
    "start replay batch restart optimiser eta tolerance weight_decay average relevance readout"
)

# (settings, when they are ignored, the reason)
_IGNORED: list[tuple[str, Callable[[Params], bool], str]] = [
    ("nu delta M", lambda p: p.get("alpha") != "theorem", "unless algo.alpha=theorem"),
    ("S", lambda p: p.get("beta") != "theorem", "unless algo.beta=theorem"),
    (
        "weight_decay average relevance",
        lambda p: p["optimiser"] != "adamw",
        "unless algo.optimiser=adamw",
    ),
    ("tolerance", lambda p: p["optimiser"] != "descent", "unless algo.optimiser=descent"),
    (
        "batch",
        lambda p: p.get("replay") in ("epoch", "history"),
        "unless algo.replay=sample or shuffle",
    ),
    ("L m k init relevance", lambda p: p.get("trunk") is not None, "with algo.trunk"),
    ("m", lambda p: p["L"] == 1 and p["init"] == "he", "with algo.L=1: the width is algo.k"),
    (_TRAINING, lambda p: p.get("steps") == 0, "with algo.steps=0"),
]

# (when the settings cannot work together, what to say)
_CONFLICTS: list[tuple[Callable[[Params], bool], str]] = [
    (
        lambda p: p.get("alpha") == "theorem" and "nu" not in p,
        "algo.alpha=theorem is for neural_linucb alone",
    ),
    (
        lambda p: p.get("beta") == "theorem" and "S" not in p,
        "algo.beta=theorem is for neuralcb under protocol=paper alone",
    ),
    (
        lambda p: p.get("layout") == "blocks" and p["init"] == "he",
        "algo.layout=blocks has no biases: use it with algo.init=paper",
    ),
    (
        lambda p: p.get("init") == "symmetric" and p["m"] % 2 == 1,
        "algo.init=symmetric needs an even algo.m",
    ),
    (
        lambda p: p.get("trunk") is not None and (p["init"], p["optimiser"]) != ("he", "adamw"),
        "algo.trunk needs protocol=tuned",
    ),
    (
        lambda p: p.get("weight_decay", "auto") != "auto" and p["eta"] * p["weight_decay"] >= 1,
        "algo.eta × algo.weight_decay must be below 1, or training diverges",
    ),
]


def invalid(key: str, error: ValidationError) -> BenchError:
    """One line for the first bad value, with everything that it could have been."""
    problems = error.errors()
    field = problems[0]["loc"][:1]
    if key in ("", "data.", "behaviour."):
        key, problems = f"{key}{field[0]}", [p for p in problems if p["loc"][:1] == field]
    wanted = dict.fromkeys(p["msg"].removeprefix("Input should be ") for p in problems)
    return BenchError(
        f"{key}={problems[0]['input']} is not valid: it must be {' or '.join(wanted)}"
    )


@functools.cache
def _adapter(key: str) -> TypeAdapter[Any]:
    return TypeAdapter(TYPES[key], config=ConfigDict(allow_inf_nan=False))


def check(defaults: Params, chosen: Params) -> Params:
    """The defaults with the user's choices, which must be valid and must take effect."""
    params = dict(defaults)
    for key, value in chosen.items():
        if isinstance(value, bool) and TYPES[key] is not bool:
            value = str(value).lower()  # or true would pass for 1
        try:
            params[key] = _adapter(key).validate_python(value)
        except ValidationError as error:
            raise invalid(f"algo.{key}", error) from None
    _refuse_ignored(params, chosen)
    for conflicts, message in _CONFLICTS:
        if conflicts(params):
            raise BenchError(message)
    return params


def _refuse_ignored(params: Params, chosen: Iterable[str]) -> None:
    for key in chosen:
        for keys, ignored, reason in _IGNORED:
            if key in keys.split() and ignored(params):
                raise BenchError(f"algo.{key} has no effect {reason}")
