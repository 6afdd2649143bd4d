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
from bandit_bench.user_code import check_interface, locate
from bandit_bench.worlds import World


def resolve(library: Library, mode: Mode, choices: Choices) -> Settings:
    composed = compose(library, mode, choices)
    config = composed.config
    with _settings_of("data", config) as values:
        world = locate(values.pop("_target_"), "data._target_")(**values)
    with _settings_of("behaviour", config) as values:
        behaviour = Behaviour(name=config["behaviour"]["name"], **values)
    with _settings_of("algo", config) as values:
        algo = _algorithm(values, composed, mode, world)
    _refuse_misplaced(mode, world, choices)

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
        "out": Path(str(config["out"])).expanduser(),
    }
    checked |= {group: config[group]["name"] for group in ("data", "protocol")}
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


def _algorithm(values: Config, composed: Composed, mode: Mode, world: World) -> Algorithm:
    config, given = composed.config, values.pop("_target_")
    name, target, device = (
        str(config["algo"]["name"]),
        locate(given, "algo._target_"),
        config["device"],
    )
    if name == "custom":
        name = str(getattr(given, "__name__", given)).rpartition(".")[2]
    plain = config["implementation"] == "plain"
    if plain and not composed.transcription:
        raise BenchError(f"implementation=plain: {name} has no transcription")
    if not has_recipe(target):
        methods = ("select", "update") if mode == "online" else ("learn", "act")
        check_interface(target, values, methods)
        return Algorithm(name, given, None, values, list(values))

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
        for keys, reason in part.unused(world.per_arm):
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
    behaviour = any(key.partition(".")[0] == "behaviour" for key in choices)
    if mode == "online" and (behaviour or not world.knows_truth):
        setting = "behaviour" if behaviour else "data=log"
        raise BenchError(f"{setting} is for `bandit-bench offline`")
    if behaviour and not world.knows_truth:
        raise BenchError("behaviour has no effect on data=log, which is written already")
    if mode == "offline" and "lookahead" in choices:
        raise BenchError("lookahead has no effect on `bandit-bench offline`")
    if "first_seed" in choices and isinstance(choices.get("seeds"), list):
        raise BenchError("first_seed has no effect when seeds is a list")
