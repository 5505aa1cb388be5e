"""Describe the objects that pages name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..cache.results import Cache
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
    value_of: str | None = None  # the type, if it is a plain value with no docstring of its own


@dataclass(frozen=True)
class Survey(Found):
    """An object, with the docstrings of all that it holds, and the names of its submodules."""

    objects: Mapping[str, Found] = field(default_factory=dict)
    modules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Missing:
    """Only the first `depth` parts of the path exist; `sources` define the last of those."""

    depth: int
    similar: str | None = None
    sources: tuple[Source, ...] = ()
    on_instances: bool = False  # the class's code sets it, or the holder is a property
    dynamic: bool = False  # the class has `__getattr__`


@dataclass(frozen=True)
class Live:
    """What an object is and how it is called; see `worker.signatures`."""

    kind: str
    facts: Mapping[str, Any]
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Broken:
    """Loading `subject` raised `error`, or else its process met `ending`."""

    subject: str
    error: dict[str, Any] | None
    ending: Event | None = None


Description = Found | Live | Missing | Broken
_PATHS_PER_JOB = 200  # fewer would not repay another process
_Batch = tuple[tuple[str, ...], list[str]]  # the modules to import, and the paths to walk


def is_described(cache: Cache, path: str) -> bool:
    return cache.from_library(("object", path)) is not None


def describe(
    pool: Pool, cache: Cache, paths: Iterable[str], question: str
) -> dict[str, Description]:
    """A path is walked with only the modules that it needs, so no other path can change it.

    For the questions, see `worker.describe`.
    """
    described: dict[str, Description] = {}
    waiting: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for path in sorted(set(paths)):
        if kept := cache.from_library((question, path)):
            described[path] = _description(path, _with_paths(kept, cache.anchors.expand))
        else:
            waiting[(path.split()[0].partition(".")[0],)].append(path)

    def ask(batch: _Batch) -> list[Event]:
        job = {"kind": "describe", "question": question, "modules": batch[0], "paths": batch[1]}
        return pool.perform({**job, "timeout": pool.import_timeout})

    while waiting:
        batches, waiting = list(_spread(waiting, pool.settings.jobs)), defaultdict(list)
        for (modules, asked), events in zip(batches, pool.executor.map(ask, batches), strict=True):
            if failure := import_failure(events, modules[0]):
                described.update(dict.fromkeys(asked, failure))
                continue
            answers = [event for event in events if event["event"] == "described"]
            needs = cache.needs_of(events, by_function=False)
            for path, answer in zip(asked, answers, strict=False):
                if answer["status"] != "needs":
                    described[path] = _description(path, answer)
                    if answer["status"] != "error":
                        value = _with_paths(answer, cache.anchors.shorten)
                        cache.keep_from_library((question, path), value, needs)
                elif answer["module"] in modules:  # it removes itself from sys.modules
                    described[path] = Missing(answer["module"].count("."))
                else:
                    waiting[(*modules, answer["module"])].append(path)
            if unanswered := asked[len(answers) :]:
                described[unanswered[0]] = Broken(unanswered[0], None, events[-1])
                if unanswered[1:]:
                    waiting[modules] += unanswered[1:]
    return described


def _spread(waiting: Mapping[tuple[str, ...], list[str]], jobs: int) -> Iterator[_Batch]:
    for modules, paths in waiting.items():
        shares = max(min(jobs, len(paths) // _PATHS_PER_JOB), 1)
        yield from ((modules, paths[share::shares]) for share in range(shares))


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
    if answer["status"] == "missing":
        return Missing(
            answer["depth"],
            answer["similar"],
            _sources(answer),
            answer["on_instances"],
            answer["dynamic"],
        )
    if answer["status"] == "live":
        return Live(answer["kind"], answer, _sources(answer))
    if answer["status"] == "found":
        return _found(answer)
    objects = {member["path"]: _found(member) for member in answer["objects"]}
    return Survey(**vars(objects[path]), objects=objects, modules=tuple(answer["modules"]))


def _found(answer: Event) -> Found:
    return Found(answer["docstring"], answer["module"], _sources(answer), answer["value_of"])


def _sources(answer: Event) -> tuple[Source, ...]:
    return tuple(Source(**source) for source in answer["sources"])


def _with_paths(answer: Event, convert: Callable[[str], str]) -> Event:
    if "objects" in answer:
        return {**answer, "objects": [_with_paths(item, convert) for item in answer["objects"]]}
    return {**answer, "sources": [{**s, "path": convert(s["path"])} for s in answer["sources"]]}
