"""The YAML files: ours in configs/, and a user's in the folder given by --config-dir."""

import copy
from pathlib import Path
from typing import Any, cast

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bandit_bench.config.files import CONFIGS, read_yaml
from bandit_bench.errors import BenchError, unknown

GROUPS = {
    "algo": "algorithm",
    "data": "data set",
    "protocol": "protocol",
    "behaviour": "behaviour",
    "experiment": "experiment",
}


class Library:
    def __init__(self, user_folder: Path | str | None = None) -> None:
        self._folders = [CONFIGS]
        search_path = create_config_search_path(str(CONFIGS))
        if user_folder is not None:
            if not Path(user_folder).is_dir():
                raise BenchError(f"--config-dir {user_folder} is not a folder")
            self._folders.append(Path(user_folder).resolve())
            search_path.append("user", f"file://{self._folders[-1]}", SearchPathQuery("main"))
        # Hydra's own `initialize` is global, and would clash with a caller that uses Hydra.
        setup_globals()
        self.loader = ConfigLoaderImpl(search_path)
        self._composed: dict[tuple[str, ...], dict[str, Any]] = {}

    def files(self, group: str) -> dict[str, Path]:
        paths = [path for f in self._folders[::-1] for path in sorted(f.glob(f"{group}/*.yaml"))]
        return {path.stem: path for path in paths}

    def file(self, group: str, name: object) -> Path:
        files = self.files(group)
        if str(name) not in files:
            raise unknown(GROUPS[group], str(name), files)
        return files[str(name)]

    def listing(self) -> str:
        def about(group: str, mode: str = "") -> dict[str, str]:
            files = {name: read_yaml(path) for name, path in self.files(group).items()}
            entries = {
                name: file.get(mode) if file.keys() & {"online", "offline"} else file
                for name, file in files.items()
            }
            return {name: entry.get("about", "") for name, entry in entries.items() if entry}

        sections = {
            "online algorithms (run algo=...)": about("algo", "online"),
            "offline algorithms (offline algo=...)": about("algo", "offline"),
            "data sets (data=...)": about("data"),
            "protocols (protocol=...)": about("protocol"),
            "behaviours (offline behaviour=...)": about("behaviour"),
            "experiments (reproduce NAME)": about("experiment"),
        }
        return "\n\n".join(
            "\n".join([title, *(f"  {name:16}{text}" for name, text in rows.items())])
            for title, rows in sections.items()
        )

    def hydra_config(self, overrides: list[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        try:
            return self.loader.load_configuration("config", overrides, mode)
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
            raise BenchError(" ".join(str(error).split("\n\n")[0].split())) from None

    def compose(self, groups: dict[str, Any]) -> dict[str, Any]:
        for group, name in groups.items():
            self.file(group, name)
        overrides = tuple(f"{group}={name}" for group, name in groups.items())
        if overrides not in self._composed:
            config = self.hydra_config(list(overrides))
            own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
            self._composed[overrides] = cast(dict[str, Any], OmegaConf.to_container(own))
        return copy.deepcopy(self._composed[overrides])
