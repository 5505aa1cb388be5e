"""Describe the objects that pages name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..worker.folder import Event
from .pool import Pool


@dataclass(frozen=True)
class Source:
    """A file that may define an object, with the line or the name to look for."""

    path: str
    line: int | None
    name: str


@dataclass(frozen=True)
class Found:
    docstring: str | None
    module: str
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Missing:
    """Only the first `depth` parts of the path exist; `sources` define the last of those."""

    depth: int
    similar: str | None = None
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Broken:
    """Loading `subject` raised `error`, or else its process met `ending`."""

    subject: str
    error: dict[str, Any] | None
    ending: Event | None = None


Description = Found | Missing | Broken
_Batch = tuple[tuple[str, ...], list[str]]  # the modules to import, and the paths to walk


def describe(pool: Pool, paths: Iterable[str]) -> dict[str, Description]:
    """A path is walked with only the modules that it needs, so no other path can change it."""
    described: dict[str, Description] = {}
    waiting: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for path in sorted(set(paths)):
        waiting[(path.partition(".")[0],)].append(path)

    def ask(batch: _Batch) -> list[Event]:
        job = {"kind": "describe", "modules": batch[0], "paths": batch[1]}
        return pool.perform({**job, "timeout": pool.import_timeout})

    while waiting:
        batches, waiting = list(waiting.items()), defaultdict(list)
        for (modules, asked), events in zip(batches, pool.executor.map(ask, batches), strict=True):
            if failure := import_failure(events, modules[0]):
                described.update(dict.fromkeys(asked, failure))
                continue
            answers = [event for event in events if event["event"] == "described"]
            for path, answer in zip(asked, answers, strict=False):
                if answer["status"] != "needs":
                    described[path] = _description(path, answer)
                elif answer["module"] in modules:  # it removes itself from sys.modules
                    described[path] = Missing(answer["module"].count("."))
                else:
                    waiting[(*modules, answer["module"])].append(path)
            if unanswered := asked[len(answers) :]:
                described[unanswered[0]] = Broken(unanswered[0], None, events[-1])
                if unanswered[1:]:
                    waiting[modules] += unanswered[1:]
    return described


def import_failure(events: list[Event], package: str) -> Missing | Broken | None:
    """Why a job did not get as far as its work."""
    module = package
    for event in events:
        if event["event"] == "ready":
            return None
        if event["event"] == "importing":
            module = event["module"]
        if event["event"] == "import-failed":
            if event["absent"] and module == package:
                return Missing(0, event["similar"])
            return Broken(module, event["error"])
    return Broken(module, None, events[-1])


def _description(path: str, answer: Event) -> Description:
    if answer["status"] == "error":
        return Broken(path, answer["error"])
    sources = tuple(Source(**source) for source in answer["sources"])
    if answer["status"] == "missing":
        return Missing(answer["depth"], answer["similar"], sources)
    return Found(answer["docstring"], answer["module"], sources)
