"""The one typed check: from a composed config to the settings of a job."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from omegaconf import MISSING

from bandit_bench import parts
from bandit_bench.config.compose import Composed, Config, compose, has_recipe
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Choices
from bandit_bench.config.settings import Algorithm, Mode, Settings
from bandit_bench.errors import BenchError, SettingError, unknown
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.feedback import Feedback
from bandit_bench.user_code import check_interface, locate
from bandit_bench.worlds import World
from bandit_bench.worlds.simulator import Simulator, is_simulator


def resolve(library: Library, mode: Mode, choices: Choices) -> Settings:
    composed = compose(library, mode, choices)
    config = composed.config
    with _settings_of("data", config) as values:
        world = _world(values.pop("_target_"), values)
    if not isinstance(config["feedback"], dict):
        raise BenchError("feedback takes feedback.delay and feedback.every")
    with _settings_of("feedback", config) as values:
        feedback = Feedback(**values)
    with _settings_of("behaviour", config) as values:
        behaviour = Behaviour(name=config["behaviour"]["name"], **values)
    with _settings_of("algo", config) as values:
        algo = _algorithm(values, composed, mode, world, "save" in choices)
    _refuse_misplaced(mode, world, choices)
    if algo.transcription and (
        feedback.changed() or world.shared > world.per_arm or algo.arguments.get("window")
    ):
        raise BenchError("implementation=plain has no feedback.*, data.items or algo.window")

    encodings = dict(config["protocol"].get("encoding", {}))
    if encodings.keys() != {"tables", "images"}:
        raise BenchError(
            "a protocol's file needs a line like encoding: {tables: bins, images: unit}"
        )
    for part in algo.parts:
        encodings["images"] = part.image_encoding() or encodings["images"]
    checked: Config = {
        "algo": algo,
        "behaviour": behaviour,
        "feedback": feedback,
        "out": Path(str(config["out"])).expanduser(),
    }
    checked |= {"data": _name(config["data"]), "protocol": config["protocol"]["name"]}
    return Settings(mode=mode, world=world, encodings=encodings, **config | checked)


@contextlib.contextmanager
def _settings_of(group: str, config: Config) -> Iterator[Config]:
    values = {key: value for key, value in config[group].items() if key != "name"}
    if values.get("frame") is not None and group == "data":
        values["path"] = None
    for key, value in values.items():
        if isinstance(value, str) and value == MISSING:
            raise BenchError(f"{group}={config[group]['name']} needs {group}.{key}")
    try:
        yield values
    except SettingError as error:
        raise BenchError(f"{group}.{error}") from None


def _name(group: Config) -> str:
    """A class that has no file goes by its own name."""
    target = group["_target_"]
    own = str(getattr(target, "__name__", target)).rpartition(".")[2]
    return own if group["name"] == "custom" else str(group["name"])


def _world(target: Any, values: Config) -> World:
    if is_simulator(world := locate(target, "data._target_")):
        return Simulator(target=target, switch=values.pop("switch"), params=values)
    return world(**values)  # type: ignore[no-any-return]


def _algorithm(
    values: Config, composed: Composed, mode: Mode, world: World, kept: bool
) -> Algorithm:
    config, given = composed.config, values.pop("_target_")
    name, target, device = _name(config["algo"]), locate(given, "algo._target_"), config["device"]
    plain = config["implementation"] == "plain"
    if plain and not composed.transcription:
        raise BenchError(f"implementation=plain: {name} has no transcription")
    if not has_recipe(target):
        online = mode == "online" or (kept and not hasattr(target, "learn"))
        methods = ("select", "update") if online else ("learn", "act")
        check_interface(target, values, methods)
        changed = [key for key in values if key in composed.chosen]
        return Algorithm(name, given, None, values, changed)

    default = target.recipe()
    known = [key for key in default.settings() if key != "device"]
    for key in (key for key in values if key not in known):
        if key in _settings_of_any_part():
            where = f"{name} under protocol={config['protocol']['name']}"
            raise BenchError(f"algo.{key} has no effect on {where}")
        raise unknown(f"setting for {name}:", f"algo.{key}", [f"algo.{each}" for each in known])
    has_network = any(part.is_network for part in default.each())
    if device != "cpu" and not has_network:
        raise BenchError(f"device={device} has no effect: {name} has no network")
    recipe = default.replace(**values, **{"device": str(device)} if has_network else {})
    for part in recipe.each():
        for keys, reason in part.unused(world.shared):
            for key in (key for key in composed.chosen if key in keys.split()):
                raise BenchError(f"algo.{key} has no effect {reason}")
        if plain and part.code():
            raise BenchError("implementation=plain has no algo.trunk")
    values = {key: value for key, value in recipe.settings().items() if key in known}
    changed = [k for k in values if k in composed.chosen and values[k] != composed.defaults[k]]
    return Algorithm(
        name, given, recipe, values, changed, composed.transcription if plain else None
    )


def _settings_of_any_part() -> set[str]:
    classes: list[Any] = [getattr(parts, name) for name in parts.__all__]
    kinds = [each for each in classes if issubclass(each, parts.needs.PolicyPart)]
    return {name for each in kinds for name in each.__dataclass_fields__} - {"device"}


def _refuse_misplaced(mode: Mode, world: World, choices: Choices) -> None:
    named = {key.partition(".")[0] for key in choices} | (choices.keys() & {"data.holdout"})
    for key in named & {"behaviour", "data.holdout"} if mode == "online" else ():
        raise BenchError(f"{key} is for `bandit-bench offline`")
    for key in named & {"lookahead", "feedback"} if mode == "offline" else ():
        raise BenchError(f"{key} has no effect on `bandit-bench offline`")
    if "behaviour" in named and world.metric == "value":
        raise BenchError("behaviour has no effect on data=log, which is written already")
    if mode == "offline" and world.metric == "reward":
        raise BenchError("`bandit-bench offline` needs a simulator that has the method `expected`")
    if "first_seed" in choices and isinstance(choices.get("seeds"), list):
        raise BenchError("first_seed has no effect when seeds is a list")
