"""Performs jobs on a cluster, under `hydra/launcher=submitit_slurm`: one Slurm job for each."""

import logging
import math
import signal
import time
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from bandit_bench import machine
from bandit_bench.config.library import Library
from bandit_bench.errors import BenchError
from bandit_bench.execution import sweep
from bandit_bench.execution.jobs import Job, forecast
from bandit_bench.execution.pool import Pool
from bandit_bench.execution.results import Results

try:
    import submitit
    from submitit.core.utils import UncompletedJobError

    from bandit_bench.execution.slurm import Queue
except ModuleNotFoundError:
    raise BenchError('a launcher needs an extra: in a checkout, pip install ".[slurm]"') from None

log = logging.getLogger(__name__)


def launch(jobs: list[Job], library: Library, overrides: list[str]) -> Results:
    pending, results = sweep.outstanding(jobs)
    if not pending:
        return results
    queue = Queue(library, overrides, jobs[0].settings.out)
    unsent: dict[int, Job] = {}
    for job, header in pending:
        marked = replace(header, about=header.about | {"launch": queue.folder.name})
        unsent.setdefault(id(job), replace(job, headers=[])).headers.append(marked)
    waiting = deque(_Work(job, _minutes(job, queue)) for job in unsent.values())
    log.info(
        f"launching {len(waiting)} jobs, of at most {max(work.minutes for work in waiting):,} "
        f"minutes; their logs go to {queue.folder}"
    )
    sent: dict[submitit.Job[Results], _Work] = {}
    try:
        while waiting or sent:
            while waiting and len(sent) < max(1, queue.settings["array_parallelism"]):
                work = waiting.popleft()
                try:
                    sent[queue.submit(work, work.minutes)] = work
                except RuntimeError as error:
                    reason = " ".join(str(error).split())[:300]
                    results.add(work.lost(f"Slurm did not take it: {reason}"))
            time.sleep(0.5)
            for handle in list(sent):
                if end := queue.end_of(handle):
                    results.add(_collect(handle, sent.pop(handle), end))
    except BaseException:
        log.warning(f"cancelled {queue.cancel()} Slurm jobs")
        raise
    return results


def _minutes(job: Job, queue: Queue) -> int:
    settings = job.settings
    cpus = (queue.settings["cpus_per_task"] or 1) if settings.device == "cpu" else 1
    waves = math.ceil(len(job.headers) / min(settings.jobs or cpus, cpus))
    return queue.minutes(waves * forecast(settings))


def _collect(handle: submitit.Job[Results], work: _Work, end: str) -> Results:
    if end == "TIMEOUT":
        return work.lost(work.out_of_time)
    cause = f"ended as {end}"
    if end == "COMPLETED":
        try:
            return handle.results()[0]
        except UncompletedJobError as error:  # it holds the node's traceback, between two rules
            cause = "failed with " + str(error).rsplit("\n---", 1)[0].splitlines()[-1][:300]
    return work.lost(f"Slurm job {handle.job_id} {cause}. Its log is {handle.paths.stderr}")


class _Warned(BaseException):
    """Slurm is about to end the job. No run may take this for a failure of its own."""


def _warned(*_: object) -> None:
    raise _Warned


@dataclass
class _Work(submitit.helpers.Checkpointable):
    """What a node is sent. Slurm may start it several times."""

    job: Job
    minutes: int

    @property
    def out_of_time(self) -> str:
        return (
            f"Slurm's time limit of {self.minutes:,} min was reached. Raise "
            "hydra.launcher.timeout_min, and add resume=true to keep the finished runs"
        )

    def __call__(self) -> Results:
        settings, results = self.job.settings, Results()
        warning = signal.Signals[f"SIG{submitit.JobEnvironment.USR_SIG}"]
        requeue: Any = signal.signal(warning, _warned)
        # Submitit ignores this, so a cancelled or pre-empted job would blame its dying workers.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            workers = settings.workers(machine.cores())
            job = self.job.on_this_machine(workers)
            with Pool() as pool:
                sweep.complete(_recover(job, results), results, pool, workers)
        except _Warned:
            try:
                requeue(warning, None)  # exits, unless the job may not start again
            except UncompletedJobError:
                self.lost(self.out_of_time, results)
        except BenchError as error:
            self.lost(str(error), results)
        finally:
            signal.signal(warning, signal.SIG_IGN)
        return results

    def lost(self, cause: str, known: Results | None = None) -> Results:
        """The runs that were stored count as done, and the rest as failed for this cause."""
        results = known or Results()
        results.failures += [(header, cause) for _, header in _recover(self.job, results)]
        return results


def _recover(job: Job, results: Results) -> sweep.Pending:
    """Adds the runs that this launch has stored to `results`, and returns those still to do."""
    known = {run.header.seed for run in results.runs} | {h.seed for h, _ in results.failures}
    pending = []
    for header in (header for header in job.headers if header.seed not in known):
        run = sweep.stored(job, header)
        if run and run.header.about.get("launch") == header.about["launch"]:
            results.runs.append(run)
        else:
            pending.append((job, header))
    return pending
