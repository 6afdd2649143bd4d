"""The YAML files: ours in configs/, and a user's in the folder given by --config-dir."""

import contextlib
import copy
import functools
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.utils import JobRuntime
from hydra.errors import HydraException
from hydra.version import VersionBase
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

_one_at_a_time = threading.Lock()


@contextlib.contextmanager
def _our_hydra() -> Iterator[None]:
    """Hydra's state is global, so that of a caller who uses Hydra too is put back afterwards."""
    with _one_at_a_time:
        hydra, version, job = GlobalHydra.instance(), VersionBase.instance(), JobRuntime()
        theirs = hydra.hydra, version.version_base, job.conf.copy()
        hydra.clear()
        try:
            initialize_config_dir(str(CONFIGS), "bandit-bench", version_base="1.3")
            yield
        finally:
            hydra.hydra, version.version_base, job.conf = theirs


@functools.lru_cache(maxsize=1)
def _compositions(edits: tuple[int, ...]) -> dict[tuple[str, ...], dict[str, Any]]:
    """Composing takes a tenth of a second, so Python calls share the results until an edit."""
    return {}


class Library:
    def __init__(self, user_folder: Path | str | None = None) -> None:
        self._folders = [CONFIGS]
        if user_folder is not None:
            if not Path(user_folder).is_dir():
                raise BenchError(f"--config-dir {user_folder} is not a folder")
            self._folders.append(Path(user_folder).resolve())
        edits = tuple(path.stat().st_mtime_ns for path in CONFIGS.rglob("*.yaml"))
        self._composed = _compositions(edits) if user_folder is None else {}

    def files(self, group: str) -> dict[str, Path]:
        paths = [path for f in self._folders[::-1] for path in sorted(f.glob(f"{group}/*.yaml"))]
        return {path.stem: path for path in paths}

    def file(self, group: str, name: object) -> Path:
        files = self.files(group)
        if str(name) not in files:
            raise unknown(GROUPS[group], str(name), files)
        return files[str(name)]

    def require(self, sweep: dict[str, list[Any]]) -> None:
        """Raises for a file that does not exist, which is quicker found here than by composing."""
        for group in GROUPS.keys() & sweep.keys():
            for name in sweep[group]:
                self.file(group, name)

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
            "\n".join([title, *(f"  {name:15} {text}" for name, text in rows.items())])
            for title, rows in sections.items()
        )

    def hydra_config(self, overrides: list[str], primary: str = "config") -> DictConfig:
        theirs = [QuotedString(f"file://{folder}", Quote.single) for folder in self._folders[1:]]
        search = [f"hydra.searchpath=[{folder.with_quotes()}]" for folder in theirs]
        try:
            with _our_hydra():
                return compose(primary, search + overrides, return_hydra_config=True)
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
            raise BenchError(" ".join(str(error).split("\n\n")[0].split())) from None

    def compose(self, primary: str, groups: dict[str, Any]) -> dict[str, Any]:
        self.require({group: [name] for group, name in groups.items()})
        if len(self._folders) == 1 and len(groups) > 1:
            # Our files do not reach into each other's groups, so a sweep composes each only once.
            each = {
                group: self.compose(primary, {group: name})[group] for group, name in groups.items()
            }
            return self.compose(primary, {}) | each
        overrides = [f"{group}={name}" for group, name in groups.items()]
        if (words := (primary, *overrides)) not in self._composed:
            config = self.hydra_config(overrides, primary)
            own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
            self._composed[words] = cast(dict[str, Any], OmegaConf.to_container(own))
        return copy.deepcopy(self._composed[words])
