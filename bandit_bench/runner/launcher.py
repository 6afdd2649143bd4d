"""Hands jobs to a Hydra launcher, such as `hydra/launcher=submitit_slurm`."""

import functools
import logging
from concurrent.futures import Future
from threading import Semaphore, Thread
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from bandit_bench import machine
from bandit_bench.config.library import Library
from bandit_bench.errors import BenchError
from bandit_bench.runner import sweep
from bandit_bench.runner.jobs import Job
from bandit_bench.runner.pool import Pool
from bandit_bench.runner.results import Results

log = logging.getLogger(__name__)


def launch(jobs: list[Job], library: Library, overrides: list[str]) -> Results:
    """Each job is launched alone, because a launcher stops at the first job that it loses."""
    pending, results = sweep.outstanding(jobs)
    waiting = list({id(job): job for job, _ in pending}.values())
    if not waiting:
        return results
    folder = str(jobs[0].settings.out.resolve() / "launcher").replace("'", r"\'")
    # A job stays in this folder, where a relative `out` and the user's modules are.
    own = [f"hydra.sweep.dir='{folder}'", "hydra.job.name=bandit-bench", "hydra.job.chdir=false"]
    config = _config(library, own + overrides)
    context = HydraContext(config_loader=library.loader, callbacks=Callbacks(config))
    in_turn = config.hydra.launcher._target_.endswith("BasicLauncher")
    slots = Semaphore(1 if in_turn else config.hydra.launcher.get("array_parallelism", 256))
    log.info(f"launching {len(waiting)} jobs; their logs go to {folder}")

    def send(launcher: Any, index: int, outcome: Future[Results]) -> None:
        with slots:
            try:
                outcome.set_result(launcher.launch([[]], initial_job_idx=index)[0].return_value)
            except Exception as error:
                outcome.set_exception(error)

    outcomes: list[Future[Results]] = [Future() for _ in waiting]
    for index, job in enumerate(waiting):
        task = functools.partial(_perform, job)
        launcher = Plugins.instance().instantiate_launcher(context, task, config)
        Thread(target=send, args=(launcher, index, outcomes[index]), daemon=True).start()

    for job, outcome in zip(waiting, outcomes, strict=True):
        headers = [header for each, header in pending if each is job]
        if error := outcome.exception():
            cause = f"the launcher lost it: {' '.join(str(error).split())[:300]}"
            results.failures += [(header, cause) for header in headers]
        else:
            seeds = {header.seed for header in headers}
            results.runs += [run for run in outcome.result().runs if run.header.seed in seeds]
            results.failures += outcome.result().failures
    return results


def _config(library: Library, overrides: list[str]) -> DictConfig:
    try:
        return library.hydra_config(overrides, RunMode.MULTIRUN)
    except BenchError as error:
        missing = "Could not find 'hydra/launcher/submitit" in str(error)
        raise BenchError(f"{error}{'. Install bandit-bench[slurm]' * missing}") from None


def _perform(job: Job, _: DictConfig) -> Results:
    """Runs on the cluster's node, with the CPUs that it was given there."""
    settings = job.settings
    workers = settings.jobs or (machine.cores() if settings.device == "cpu" else 1)
    with Pool() as pool:
        return sweep.perform([job.on_this_machine(workers)], pool, workers)
