"""Performs jobs on this machine: every seed of each, stored as soon as it ends."""

import contextlib
import functools
import json
import logging
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
from tqdm import tqdm

from bandit_bench import machine, scratch
from bandit_bench.config.settings import Settings
from bandit_bench.errors import BenchError
from bandit_bench.execution import store
from bandit_bench.execution.jobs import Job, forecast
from bandit_bench.execution.pool import Pool, Work
from bandit_bench.execution.results import Results
from bandit_bench.execution.runs import attempt, exit_as_error
from bandit_bench.execution.store import Header, Run
from bandit_bench.interface import Outcome
from bandit_bench.worlds.tables import TableWorld

log = logging.getLogger(__name__)

_BYTES_A_ROUND = 32  # in a stored run, at the most
Pending = list[tuple[Job, Header]]


def stored(job: Job, header: Header) -> Run | None:
    with contextlib.suppress(BenchError):
        return store.read(store.path_of(header, job.settings.out))[0].thinned()
    return None


def outstanding(jobs: list[Job]) -> tuple[Pending, Results]:
    """The runs to do, and those that `resume` finds done. Checks that the rest can be stored."""
    pending: Pending = []
    results = Results()
    distinct = {(j.settings.out, h.file_name): (j, h) for j in jobs for h in j.headers}
    for job, header in distinct.values():
        if job.settings.resume and (run := stored(job, header)):
            results.runs.append(run)
        else:
            pending.append((job, header))
    if results.runs:
        log.info(f"resuming: {len(results.runs):,} runs are done, and {len(pending):,} to do")
    for out in {job.settings.out for job, _ in pending}:
        _check_folder(out, sum(20_000 + _BYTES_A_ROUND * job.settings.rounds for job, _ in pending))
    return pending, results


def perform(jobs: list[Job], pool: Pool, workers: int) -> Results:
    pending, results = outstanding(jobs)
    complete(pending, results, pool, workers)
    return results


def complete(pending: Pending, results: Results, pool: Pool, workers: int) -> None:
    """Adds each run to `results` as it ends, so that a caller who interrupts still has them."""
    if not pending:
        return
    theirs = [job.settings for job in _jobs(pending) if job.settings.user_code()]
    apart = bool(theirs) and all(map(_only_named, theirs))  # a worker's death ends no other run
    _announce(pending, workers)
    rounds = [job.settings.rounds for job, _ in pending]
    quiet = not log.isEnabledFor(logging.INFO)
    with (
        scratch.folder(pending[0][0].settings.out) as working,
        tqdm(total=sum(rounds), unit=" rounds", unit_scale=True, disable=quiet) as bar,
    ):
        bar.mininterval = 0.2 if bar.disable or bar.fp.isatty() else 10
        todo = dict(enumerate(pending))
        while todo:
            workers, crowded = min(workers, len(todo)), {}
            run_all = _in_process if workers == 1 and not apart else _in_workers
            for index, outcome in run_all(todo, pool, workers, Path(working), bar):
                job, header = pending[index]
                if isinstance(outcome, machine.CrowdedError):
                    crowded[index] = outcome.args[0]
                elif isinstance(outcome, Exception):
                    results.failures.append((header, str(outcome)))
                else:
                    store.write(run := Run(header, *outcome), job.settings.out)
                    results.runs.append(run.thinned())
            todo = {index: pending[index] for index in crowded}
            workers = min(crowded.values(), default=1)  # tried again with more memory each


def _only_named(settings: Settings) -> bool:
    """Whether a user's code is given by name. A caller's live objects may share state with it, or
    refuse to be pickled, so they stay in its process unless several workers are needed."""
    try:
        named = [
            settings.algo.target,
            settings.algo.arguments,
            f"{type(settings.world).__module__}.",
            settings.world.identity(),
        ]
        return '"__main__.' not in json.dumps(named)
    except TypeError:
        return False


def _in_process(
    todo: dict[int, tuple[Job, Header]], pool: Pool, workers: int, working: Path, bar: tqdm
) -> Iterator[tuple[int, Outcome | Exception]]:
    for index, (job, header) in todo.items():
        progress = functools.partial(_advance, bar, bar.n)
        with exit_as_error():
            outcome = attempt(job.settings, None, header.seed, 1, progress)
        yield index, outcome


def _advance(bar: tqdm, before: int, played: int) -> None:
    bar.update(before + played - bar.n)


def _in_workers(
    todo: dict[int, tuple[Job, Header]], pool: Pool, workers: int, working: Path, bar: tqdm
) -> Iterator[tuple[int, Outcome | Exception]]:
    works: dict[int, Work] = {}
    files: dict[str, Path] = {}
    for index, (job, header) in todo.items():
        settings, world = job.settings, job.settings.world
        path = None
        if isinstance(world, TableWorld):  # the workers map this file, and so share one copy
            if (path := files.get(key := f"{world}{world.checksum}")) is None:
                path = files[key] = working.resolve() / f"world-{workers}-{len(files)}"
                joblib.dump(world, path)
            settings = replace(settings, world=world.replace())
        works[index] = functools.partial(attempt, settings, path, header.seed, workers)
    counters = working.resolve() / f"counters-{workers}"
    counters.write_bytes(bytes(8 * (max(todo) + 1)))
    played, before = np.memmap(counters, np.int64, "r"), bar.n
    return pool.run(works, workers, counters, lambda: _advance(bar, before, int(played.sum())))


def _check_folder(out: Path, size: int) -> None:
    try:
        (out / store.RUNS).mkdir(parents=True, exist_ok=True)
        scratch.tidy(out / store.RUNS)
        with tempfile.TemporaryFile(dir=out / store.RUNS) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        raise BenchError(f"cannot write to out={out}: {error.strerror}") from None
    if (free := shutil.disk_usage(out).free) < size:
        raise BenchError(
            f"the disk of out={out} is too full: {free / 1e6:,.1f} MB are free, and these runs "
            f"may take {size / 1e6:,.1f} MB"
        )


def _jobs(pending: Pending) -> list[Job]:
    return list({id(job): job for job, _ in pending}.values())


def _announce(pending: Pending, workers: int) -> None:
    each = {id(job): forecast(job.settings) for job in _jobs(pending)}
    minutes = sum(each[id(job)] for job, _ in pending) / min(workers, len(pending)) / 60
    if minutes >= 2:
        span = f"{minutes / 60:.1f} hours" if minutes >= 90 else f"{minutes:.0f} minutes"
        log.info(f"{len(pending):,} runs: expect roughly {span}. Ctrl-C keeps the finished ones.")
