"""One command's jobs in Slurm's queue, asked for as Hydra's `submitit_slurm` launcher says."""

import contextlib
import dataclasses
import math
import subprocess
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import submitit
from hydra_plugins.hydra_submitit_launcher.config import SlurmQueueConf  # type: ignore
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bandit_bench.config.library import Library
from bandit_bench.errors import BenchError

_ENDED = {
    "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "FORGOTTEN", "NODE_FAIL",
    "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",
}  # fmt: skip
_SQUEUE_SECONDS = 5  # between questions to the controller, which a whole cluster shares
_MARGIN = 4  # on the forecast, which is rough, and is made on another machine


class Queue:
    def __init__(self, library: Library, overrides: list[str], out: Path) -> None:
        launcher = library.hydra_config(overrides).hydra.launcher
        stock = dataclasses.asdict(SlurmQueueConf())
        if launcher._target_ != stock.pop("_target_"):
            raise BenchError(
                "hydra's settings are for a cluster: add hydra/launcher=submitit_slurm"
            )
        try:
            written: Any = OmegaConf.to_container(launcher)
            resolved: Any = OmegaConf.to_container(launcher, resolve=True)
        except OmegaConfBaseException as error:
            raise BenchError(f"hydra.launcher: {str(error).splitlines()[0]}") from None
        named = {override.partition("=")[0] for override in overrides}
        self._own = {  # what the user chose, in words or in a launcher file
            key: resolved[key]
            for key in written.keys() - {"_target_"}
            if written[key] != stock.get(key) or f"hydra.launcher.{key}" in named
        }
        # Stopping takes a moment, and the stock warning would use two minutes of a short limit.
        self.settings = {key: resolved[key] for key in stock} | {"signal_delay_s": 15} | self._own
        # A new folder, because submitit names its files by job numbers, which come round again.
        parent = Path(self._own.get("submitit_folder", "").partition("%")[0] or out / "launcher")
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}"
        self.folder = parent.expanduser().resolve() / name
        try:
            self.folder.mkdir(parents=True)
        except OSError as error:
            raise BenchError(f"cannot keep Slurm's logs in {parent}: {error.strerror}") from None
        self._states: dict[str, str] = {}
        self._asked = time.monotonic()

    def minutes(self, forecast: float) -> int:
        """The time limit of a job that is forecast to take so many seconds."""
        generous = max(self.settings["timeout_min"], math.ceil(_MARGIN * forecast / 60))
        return int(self._own.get("timeout_min", generous))

    def submit(self, work: Callable[[], Any], minutes: int) -> submitit.Job[Any]:
        asked = self.settings | {"timeout_min": minutes}
        del asked["submitit_folder"]
        executor = submitit.AutoExecutor(
            self.folder, cluster="slurm", slurm_max_num_timeout=asked.pop("max_num_timeout")
        )
        executor.update_parameters(**{f"slurm_{key}": value for key, value in asked.items()})
        return executor.submit(work)

    def end_of(self, job: submitit.Job[Any]) -> str | None:
        """COMPLETED if the job has a result, Slurm's word for any other end, or None until then.

        Submitit would wait for ever on a killed job where the cluster keeps no accounts.
        """
        if job.paths.result_pickle.exists():
            return "COMPLETED"
        if time.monotonic() - self._asked > _SQUEUE_SECONDS:
            self._look()
        state = self._states.get(job.job_id)
        return state if state in _ENDED else None

    def cancel(self) -> int:
        """Cancels what is left of our jobs, even one whose `sbatch` was interrupted."""
        self._look()
        if left := [number for number, state in self._states.items() if state not in _ENDED]:
            subprocess.run(["scancel", *left], check=False)
        return len(left)

    def _look(self) -> None:
        """Ours are the jobs whose script lies in our folder."""
        command = ["squeue", "--me", "--all", "--states=all", "--noheader", "--format=%i %T %o"]
        with contextlib.suppress(subprocess.CalledProcessError):  # a busy controller
            lines = subprocess.check_output(command, text=True, errors="replace").splitlines()
            ours = [line.split() for line in lines if self.folder.name in line]
            self._states = dict.fromkeys(self._states, "FORGOTTEN") | {w[0]: w[1] for w in ours}
        self._asked = time.monotonic()
