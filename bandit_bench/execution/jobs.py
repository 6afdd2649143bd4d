"""Joins settings to their data, before any work: bad input is found here, and named once."""

import inspect
import json
import logging
import math
import time
from dataclasses import dataclass, replace
from typing import Any

from bandit_bench.config.settings import Settings
from bandit_bench.evaluation import splits
from bandit_bench.execution import identity, provenance
from bandit_bench.execution.store import Header
from bandit_bench.user_code import locate, require_offered

log = logging.getLogger(__name__)

_ASKED = 70_000  # contexts that an offline policy acts on, over all its checkpoints


@dataclass(frozen=True)
class Job:
    settings: Settings  # with its world opened, and the rounds that will really be played
    headers: list[Header]  # one for each seed

    def on_this_machine(self, workers: int) -> Job:
        """The job as a cluster's node runs it, which may differ from where it was planned."""
        here = provenance.environment(self.settings.device) | {"workers": workers}
        return replace(self, headers=[replace(h, about=h.about | here) for h in self.headers])


def forecast(settings: Settings, rounds: int | None = None) -> float:
    """Roughly the seconds of one run. A class that is not made of parts counts as 0."""
    problem = settings.world.problem(rounds or settings.rounds)
    asked = _ASKED * (settings.mode == "offline")
    return sum(part.seconds(problem, asked) for part in settings.algo.parts)


def require_offers(settings: Settings, policy: Any) -> None:
    """A function that makes a policy cannot be checked until it has made one."""
    if settings.world.offers and inspect.isclass(policy):
        acts = settings.mode == "offline" and hasattr(policy, "act")
        require_offered(policy, "act" if acts else "select")


class JobMaker:
    """Reads each table once, however many jobs use it."""

    def __init__(self, about: dict[str, Any], workers: int = 1, remote: bool = False) -> None:
        """With `remote`, the device is another machine's, and is not looked for here."""
        self._about, self._workers, self._remote = about, workers, remote
        self.cache: dict[Any, Any] = {}
        self._said: set[str] = set()

    def job(self, settings: Settings, extra: dict[str, Any] | None = None) -> Job:
        environment = provenance.environment("cpu" if self._remote else settings.device)
        world = settings.world.opened(settings.encodings, self.cache)
        if settings.metric == "suboptimality" and settings.behaviour.adaptive:
            world.encoded("unit")  # fitted here once, and not by each worker
        settings = replace(settings, world=world)
        require_offers(
            settings, locate(settings.algo.transcription or settings.algo.target, "algo")
        )
        available, notes = _rounds(settings)
        about = environment | self._about | (extra or {})
        if (rounds := self._rounds_that_fit(settings, available)) < available:
            about["rounds_asked"], allowed = available, f"{settings.minutes:g} minutes"
            notes.append(f"cut to {rounds:,} of {available:,} rounds, to fit in {allowed}")
        settings = replace(settings, rounds=rounds)
        for line in filter(None, [world.account, *notes]):
            self._say(f"{getattr(world, 'path', None) or settings.data}: {line}")

        changed = {f"algo.{key}": settings.algo.arguments[key] for key in settings.algo.changed}
        changed |= {f"data.{key}": value for key, value in world.changed().items()}
        code = settings.user_code()

        def describe(value: Any) -> str:
            code.extend([value] * identity.is_code(value))
            return identity.describe(value)

        config, changed = json.loads(json.dumps([settings.identity(), changed], default=describe))
        about |= {"workers": self._workers, "notes": notes, "changed": changed}
        if settings.user_code():  # so that a report can tell which version is the newest
            own = settings.user_code(world=False)
            about |= {"code": identity.code_hash(own) if own else None, "began": time.time()}
        source, arms = identity.source_hash(code), world.labels()
        seeds = settings.seed_list
        return Job(
            settings, [Header(config, world.checksum, source, s, arms, about) for s in seeds]
        )

    def _rounds_that_fit(self, settings: Settings, rounds: int) -> int:
        """Halved until they do, so that a repeated command mostly arrives at the same number."""
        if settings.minutes is not None:
            seconds = 60 * settings.minutes / math.ceil(len(settings.seed_list) / self._workers)
            while rounds > 100 and forecast(settings, rounds) > seconds:
                rounds //= 2
        return rounds

    def _say(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            log.info(line)


def _rounds(settings: Settings) -> tuple[int, list[str]]:
    """As many of the rounds asked for as the world has, and what to tell the user."""
    rounds, rows = settings.rounds, settings.world.rows()
    if settings.mode == "online":
        return settings.world.playable(rounds)
    if rows is None:
        return rounds, []
    length, tested = splits.sizes(settings.world, rounds)
    note = f"of {rows:,} rows, {length:,} form the log and {tested:,} others are held out"
    if (unused := rows - length - tested) and settings.metric == "value":
        note += f"; raise rounds to learn from the other {unused:,}"
    return length, [note]
