"""Joins settings to their data, before any work: bad input is found here, and named once."""

import json
import logging
from dataclasses import dataclass, replace
from typing import Any

import threadpoolctl

from bandit_bench.config.settings import Encoding, Settings
from bandit_bench.data.encoding import Encoder, looks_like_images
from bandit_bench.data.load import Loaded, load
from bandit_bench.envs import logs
from bandit_bench.envs.source import Source, SyntheticSource, TableSource
from bandit_bench.runner import estimate, identity, provenance, user_code
from bandit_bench.store import Header

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    settings: Settings  # with the encoding and the rounds that will really be used
    source: Source
    loaded: Loaded | None
    headers: list[Header]  # one for each seed

    def on_this_machine(self, workers: int) -> "Job":
        """The job as a cluster's node runs it, which may differ from where it was planned."""
        here = provenance.environment(self.settings.device) | {"workers": workers}
        return replace(self, headers=[replace(h, about=h.about | here) for h in self.headers])


class Planner:
    """Loads each table once, however many jobs use it."""

    def __init__(self, about: dict[str, Any], workers: int = 1, remote: bool = False) -> None:
        """With `remote`, the device is another machine's, and is not looked for here."""
        self._about, self._workers, self._remote = about, workers, remote
        self._tables: dict[object, tuple[Loaded, str, str]] = {}
        self._sources: dict[object, Source] = {}
        self._encoders: dict[object, Encoder] = {}
        self._said: set[str] = set()

    def job(self, settings: Settings, extra: dict[str, Any] | None = None) -> Job:
        data, notes, workers = settings.data, [], self._workers
        changed = {f"algo.{key}": settings.algo.params[key] for key in settings.algo.changed}
        environment = provenance.environment("cpu" if self._remote else settings.device)
        code = _user_objects(settings)
        source: Source
        if data.kind == "synthetic":
            loaded, checksum = None, "synthetic"
            source = self._sources.setdefault(data, SyntheticSource(data))
            arms = [str(arm) for arm in range(data.arms)]
        else:
            key = data.model_copy(update={"encoding": None, "frame": id(data.frame)})
            if key not in self._tables:
                self._tables[key] = self._load(settings)
            loaded, checksum, kind = self._tables[key]
            encoding = data.encoding or settings.algo.encodings[kind]
            if encoding != settings.algo.encodings[kind]:
                changed["data.encoding"] = encoding
            adaptive = settings.behaviour is not None and settings.behaviour.lam is not None
            encodings: tuple[Encoding, ...] = (encoding, "unit") if adaptive else (encoding,)
            if (key, encodings) not in self._sources:
                encoders = [self._encoder(key, each) for each in encodings]
                self._sources[key, encodings] = TableSource(loaded.table, *encoders)
            source, arms = self._sources[key, encodings], list(loaded.table.arms)
            rounds, note = _rounds(settings, len(loaded.table))
            notes += [note] if note else []
            data = data.model_copy(update={"encoding": encoding, "frame": None})
            settings = settings.model_copy(update={"data": data, "rounds": rounds})

        asked = settings.rounds
        if (fitting := estimate.rounds_that_fit(settings, source, workers)) < asked:
            settings = settings.model_copy(update={"rounds": fitting})
            notes.append(
                f"cut to {fitting:,} of {asked:,} rounds, to fit in {settings.minutes:g} minutes"
            )
        for note in notes:
            self._say(f"{data.path or data.name}: {note}")

        def describe(value: Any) -> str:
            code.extend([value] * identity.is_code(value))
            return identity.describe(value)

        config, changed = json.loads(json.dumps([settings.identity(), changed], default=describe))
        source_hash = identity.source_hash(code)
        about = environment | self._about | (extra or {})
        about |= {"workers": workers, "notes": notes, "changed": changed}
        about |= {"rounds_asked": asked} if fitting < asked else {}
        headers = [
            Header(config, checksum, source_hash, seed, arms, about) for seed in settings.seed_list
        ]
        return Job(settings, source, loaded, headers)

    def _load(self, settings: Settings) -> tuple[Loaded, str, str]:
        loaded = load(settings.data)
        self._say(f"{settings.data.path or settings.data.name}: " + "\n  ".join(loaded.account))
        kind = "images" if looks_like_images(loaded.table.columns) else "tables"
        return loaded, loaded.table.checksum(), kind

    def _encoder(self, key: object, encoding: Encoding) -> Encoder:
        if (key, encoding) not in self._encoders:
            with threadpoolctl.threadpool_limits(1):  # the same features, whatever the cores
                self._encoders[key, encoding] = Encoder(
                    self._tables[key][0].table.columns, encoding
                )
        return self._encoders[key, encoding]

    def _say(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            log.info(line)


def _rounds(settings: Settings, rows: int) -> tuple[int, str | None]:
    if settings.mode == "offline":
        length, tested = logs.split(settings, rows)
        unused = rows - length - tested
        return length, (
            f"of {rows:,} rows, {length:,} form the log and {tested:,} others are held out"
            + f"; raise rounds to learn from the other {unused:,}"
            * bool(unused and settings.data.reward)
        )
    if rows < settings.rounds:
        return rows, f"the table has {rows:,} rows, so it is played once through: {rows:,} rounds"
    return settings.rounds, None


def _user_objects(settings: Settings) -> list[Any]:
    algo = settings.algo
    if algo.built_in:
        trunk = algo.params.get("trunk")
        return [user_code.trunk_of(trunk)] if isinstance(trunk, str) else []
    target = user_code.locate(algo.target, "algo._target_")
    methods = ("select", "update") if settings.mode == "online" else ("learn", "act")
    user_code.check_interface(target, algo.params, methods)
    return [target]
