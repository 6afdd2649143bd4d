"""Lays the protocol's defaults, the algorithm's and the user's choices over one another."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from bandit_bench.config import hyperparameters
from bandit_bench.config.files import CONFIGS, read_yaml
from bandit_bench.config.library import Library
from bandit_bench.config.overrides import Choices
from bandit_bench.config.settings import Algo, Behaviour, Checked, Data, Mode, Settings
from bandit_bench.errors import BenchError, unknown

C = TypeVar("C", bound=Checked)
Config = dict[str, Any]

_GROUPS = ("algo", "data", "protocol", "behaviour")
_MISSING = "???"
_COMMANDS = {"online": "run", "offline": "offline"}


def resolve(library: Library, mode: Mode, choices: Choices) -> Settings:
    groups = {group: choices[group] for group in _GROUPS if group in choices}
    if "algo._target_" in choices:
        groups.setdefault("algo", "custom")
    elif mode == "offline":
        groups.setdefault("algo", read_yaml(CONFIGS / "config.yaml")["offline_algo"])
    config = library.compose(groups)
    del config["offline_algo"]
    sections = {group: config.pop(group) for group in _GROUPS}
    chosen: dict[str, Config] = {"algo": {}, "data": {}, "behaviour": {}}
    for key, value in choices.items():
        group, dot, rest = key.partition(".")
        if dot and group in chosen:
            chosen[group][rest] = value
        elif key in config:
            config[key] = value
        elif key not in _GROUPS:
            nested = [f"algo.{name}" for name in hyperparameters.TYPES if name == key]
            raise unknown("setting", key, nested or [*config, *_GROUPS])

    data = _data(sections["data"], chosen["data"])
    name = groups.get("algo", "")
    algo = _algo(sections["algo"], name, chosen["algo"], sections["protocol"], mode, data, config)
    _refuse_misplaced(mode, data, choices)
    simulated = mode == "offline" and data.kind != "log"
    behaviour = _section("behaviour", sections["behaviour"], chosen["behaviour"])
    config |= {
        "mode": mode,
        "algo": algo,
        "data": data,
        "protocol": sections["protocol"]["name"],
        "behaviour": _checked(Behaviour, "behaviour.", behaviour) if simulated else None,
        "out": Path(str(config["out"])).expanduser(),
    }
    settings = _checked(Settings, "", config)
    if settings.device != "cpu" and algo.built_in and not settings.has_network:
        raise BenchError(f"device={settings.device} has no effect: {algo.name} has no network")
    return settings


def _checked(model: type[C], prefix: str, values: Config) -> C:
    try:
        return model(**values)
    except ValidationError as error:
        raise hyperparameters.invalid(prefix, error) from None


def _section(group: str, defaults: Config, chosen: Config, fixed: tuple[str, ...] = ()) -> Config:
    settable = [key for key in defaults if key not in ("name", "about", *fixed)]
    for key in chosen:
        if key not in settable:
            kind = f"setting for {group}={defaults['name']}:"
            raise unknown(kind, f"{group}.{key}", [f"{group}.{name}" for name in settable])
    values = {key: value for key, value in (defaults | chosen).items() if key != "about"}
    for key, value in values.items():
        if isinstance(value, str) and value == _MISSING:
            raise BenchError(f"{group}={defaults['name']} needs {group}.{key}")
    return values


def _data(defaults: Config, chosen: Config) -> Data:
    if defaults.get("kind") != "synthetic":
        defaults.setdefault("encoding", None)
    if "frame" in chosen:
        defaults |= {"frame": None, "path": None}
    fixed = ("id", "shape", "first_rows", "drop") if defaults.get("kind") == "known" else ()
    return _checked(Data, "data.", _section("data", defaults, chosen, ("kind", *fixed)))


def _algo(
    file: Config,
    file_name: str,
    chosen: Config,
    protocol: Config,
    mode: Mode,
    data: Data,
    config: Config,
) -> Algo:
    entries = {key: file.pop(key) for key in _COMMANDS if key in file}
    name = file.pop("name", None) or file_name
    file.pop("about", None)
    chosen = file | chosen  # what is left of the file is a user's own settings
    plain = config["implementation"] == "plain"
    if not entries:
        if plain:
            raise BenchError(f"implementation=plain: {name} has no transcription")
        return _custom(name, chosen, protocol)
    if mode not in entries:
        (other,) = entries
        raise BenchError(f"{name} is an {other} algorithm: use `bandit-bench {_COMMANDS[other]}`")

    entry = entries[mode]
    own = entry.get("both", {}) | entry.get(protocol["name"], {})
    target, defaults = own.pop("target", entry["target"]), {}
    if plain and not (target := entry.get("plain")):
        raise BenchError(f"implementation=plain: {name} has no transcription")
    if entry["model"] == "network":
        defaults = protocol["network"] | protocol.get("network_by_data", {}).get(data.name, {})
    without = own.pop("without", [])
    defaults = {key: value for key, value in (defaults | own).items() if key not in without}
    if not str(target).startswith("bandit_bench."):
        return _custom(name, defaults | chosen | {"_target_": target}, protocol)
    for key in chosen.keys() - defaults.keys():
        if key in hyperparameters.TYPES and key != "device":
            raise BenchError(
                f"algo.{key} has no effect on {name} under protocol={protocol['name']}"
            )
        raise unknown(f"setting for {name}:", f"algo.{key}", [f"algo.{k}" for k in defaults])
    if data.kind == "synthetic" and "layout" in chosen:
        raise BenchError("algo.layout has no effect where each arm has its own context")
    if plain and chosen.get("trunk") is not None:
        raise BenchError("implementation=plain has no algo.trunk")
    params = hyperparameters.check(defaults, chosen)
    encodings = protocol["encoding"]
    if params.get("trunk") is not None:  # a user's trunk, or a convolution, wants the image itself
        encodings = encodings | {"images": "pixels"}
    changed = [key for key in params if params[key] != defaults[key]]
    return Algo(
        name=name, target=target, params=params, changed=changed, built_in=True, encodings=encodings
    )


def _custom(name: str, params: Config, protocol: Config) -> Algo:
    target = params.pop("_target_", _MISSING)
    if target == _MISSING or not (isinstance(target, str) or callable(target)):
        raise BenchError(f"algo={name} needs algo._target_, such as my_module.MyPolicy")
    if name == "custom":
        name = str(getattr(target, "__name__", target)).rpartition(".")[2]
    name = str(params.pop("name", None) or name)
    return Algo(
        name=name,
        target=target,
        params=params,
        changed=list(params),
        built_in=False,
        encodings=protocol["encoding"],
    )


def _refuse_misplaced(mode: Mode, data: Data, choices: Choices) -> None:
    behaviour = any(key.partition(".")[0] == "behaviour" for key in choices)
    if mode == "online" and (behaviour or data.kind == "log"):
        setting = "behaviour" if behaviour else "data=log"
        raise BenchError(f"{setting} is for `bandit-bench offline`")
    if behaviour and data.kind == "log":
        raise BenchError("behaviour has no effect on data=log, which is written already")
    if mode == "offline" and "lookahead" in choices:
        raise BenchError("lookahead has no effect on `bandit-bench offline`")
    if "first_seed" in choices and isinstance(choices.get("seeds"), list):
        raise BenchError("first_seed has no effect when seeds is a list")
