"""One job's config: Hydra's composition, over the classes' defaults and under the user's words."""

import dataclasses
import importlib.util
import inspect
from dataclasses import dataclass
from typing import Any

from omegaconf import MISSING, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bandit_bench.config.library import Library
from bandit_bench.config.overrides import TEXT, TEXT_LISTS, Choices
from bandit_bench.config.settings import Mode
from bandit_bench.errors import BenchError, unknown
from bandit_bench.limits import MAX_ROUNDS
from bandit_bench.parts import Policy
from bandit_bench.user_code import locate
from bandit_bench.worlds.logs import Log
from bandit_bench.worlds.simulator import is_simulator

Config = dict[str, Any]

GROUPS = ("algo", "data", "protocol", "behaviour")
_COMMANDS = {"online": "run", "offline": "offline"}


@dataclass(frozen=True)
class Composed:
    config: Config  # with every value resolved, as `--cfg job` prints it
    defaults: Config  # what `algo.*` would be under this protocol
    chosen: list[str]  # the `algo.*` that the user set, in words or in a file
    transcription: str | None


def compose(library: Library, mode: Mode, choices: Choices) -> Composed:
    groups = {group: choices[group] for group in GROUPS if group in choices}
    if "algo._target_" in choices:
        groups.setdefault("algo", "custom")
    if "data._target_" in choices:
        groups.setdefault("data", "custom")
    config = library.compose("config" if mode == "online" else "offline", groups)
    for group in GROUPS:
        config[group] = {"name": groups.get(group)} | config[group]
        for note in ("about", "legend"):
            config[group].pop(note, None)

    file, protocol = config["algo"], config["protocol"]
    # A policy that is to be kept may be an online one, which then starts from the log.
    entry = _entry(file, "online" if "save" in choices and "offline" not in file else mode)
    for module, extra in entry.get("needs", {}).items():
        if not importlib.util.find_spec(module):
            raise BenchError(
                f"algo={file['name']} needs {module}: in a checkout, run scripts/setup {extra} "
                f'or pip install ".[{extra}]"'
            )
    sections = [entry.get(name, {}) for name in ("both", protocol.get("extends"), protocol["name"])]
    own = {key: value for section in sections for key, value in section.items()}
    listed = own.pop("target", entry.get("target", MISSING))
    target = file["_target_"] = choices.get("algo._target_", file.get("_target_", listed))
    if target == MISSING or not (isinstance(target, str) or callable(target)):
        raise BenchError(f"algo={file['name']} needs algo._target_, such as my_module.MyPolicy")
    network = protocol.pop("network", None) or {}
    network |= protocol.pop("network_by_data", {}).get(config["data"]["name"], {})
    defaults = _recipe_defaults(locate(target, "algo._target_"), network) | own
    config["algo"] = {"name": None, "_target_": None} | defaults | file
    config["data"] = _with_world_defaults(config["data"], choices)
    if locate(config["data"]["_target_"], "data._target_") is Log:
        config["rounds"] = MAX_ROUNDS  # a user's log is used whole

    words = {key: value for key, value in choices.items() if key not in GROUPS}
    for key in words:
        _require_known(key, config)
    named = [*file, *(key.split(".")[1] for key in words if key.startswith("algo."))]
    chosen = [key for key in dict.fromkeys(named) if key not in ("name", "_target_")]
    transcription = entry.get("plain") if target == listed and mode == "online" else None
    return Composed(_overridden(config, words), defaults, chosen, transcription)


def has_recipe(target: Any) -> bool:
    """Whether its parts take its settings. Any other class takes them as it likes."""
    return (
        inspect.isclass(target)
        and issubclass(target, Policy)
        and target.__init__ is Policy.__init__
    )


def _entry(file: Config, mode: Mode) -> Config:
    """Takes out of an algorithm's file its sections for the two modes, and returns this one's."""
    entries = {key: file.pop(key) for key in _COMMANDS if key in file}
    if entries and mode not in entries:
        (other,) = entries
        command = f"`bandit-bench {_COMMANDS[other]}`"
        raise BenchError(f"{file['name']} is an {other} algorithm: use {command}")
    return entries.get(mode, {})  # type: ignore[no-any-return]


def _recipe_defaults(target: Any, network: Config) -> Config:
    if not has_recipe(target):
        return {}
    recipe = target.recipe()
    defaults: Config = recipe.settings()
    for part in (part for part in recipe.each() if part.is_network):
        defaults |= {key: network[key] for key in part.settings() if key in network}
    defaults.pop("device", None)  # it is a general setting
    return defaults


def _with_world_defaults(file: Config, choices: Choices) -> Config:
    if "data._target_" in choices and file.get("_target_") != MISSING:
        raise BenchError(f"data={file['name']} has its own class: data._target_ is for data=custom")
    target = file["_target_"] = choices.get("data._target_", file.get("_target_", MISSING))
    if target == MISSING or not (isinstance(target, str) or callable(target)):
        raise BenchError(f"data={file['name']} needs data._target_, such as my_module.MyWorld")
    if is_simulator(world := locate(target, "data._target_")):
        return {"name": None, "_target_": None, "switch": None} | file
    defaults = {
        field.name: MISSING if field.default is dataclasses.MISSING else field.default
        for field in dataclasses.fields(world)
    }
    return {"name": None, "_target_": None} | defaults | file


def _require_known(key: str, config: Config) -> None:
    """The algorithm's settings are checked with their values, where more can be said."""
    group, dot, rest = key.partition(".")
    world = locate(config["data"]["_target_"], "data._target_")
    if key == "data._target_" or (dot and group == "data" and is_simulator(world)):
        return  # a simulator's constructor says what it takes
    if dot and group in ("data", "behaviour", "feedback"):
        fixed = world._fixed if group == "data" else ()
        known = [name for name in config[group] if name not in ("name", "_target_", *fixed)]
        if rest.partition(".")[0] not in known:
            listed = [f"{group}.{name}" for name in known if name != "frame"]
            owner = f" for {group}={config[group]['name']}:" if group in GROUPS else ""
            raise unknown(f"setting{owner}", key, listed)
    elif key not in config and group != "algo":
        raise unknown("setting", key, [f"algo.{key}"] if key in config["algo"] else config)


def _overridden(config: Config, words: Choices) -> Config:
    """Python's own objects, and names of files and columns, pass by OmegaConf untouched."""
    given = {f"{group}.{key}": value for group in GROUPS for key, value in config[group].items()}
    typed = {key for key in TEXT | TEXT_LISTS if "${" in str(words.get(key))}
    aside = {k: value for k, value in (given | words).items() if k in typed or not _is_yaml(value)}
    for key in [*aside, *(key for key, value in given.items() if not _is_yaml(value))]:
        _put(config, key, None)
    try:
        node = OmegaConf.create(config)
        for key, value in words.items():
            if key not in aside:
                OmegaConf.update(node, key, value, merge=False, force_add=True)
        resolved: Any = OmegaConf.to_container(node, resolve=True)
    except OmegaConfBaseException as error:
        raise BenchError(f"{error.full_key}: {str(error).splitlines()[0]}") from None
    for key, value in aside.items():
        _put(resolved, key, value)
    return dict(resolved)


def _put(config: Config, key: str, value: Any) -> None:
    group, dot, rest = key.partition(".")
    (config[group] if dot else config)[rest or key] = value


def _is_yaml(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_yaml(each) for key, each in value.items())
    if type(value) is list:
        return all(map(_is_yaml, value))
    return value is None or type(value) in (bool, int, float, str)
