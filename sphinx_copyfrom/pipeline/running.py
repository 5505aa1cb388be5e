"""Run the examples whose outcome is not known yet, the slowest first."""

from __future__ import annotations

import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from ..cache.results import Cache
from ..cache.store import digest
from ..examples.example import Example
from ..examples.judging import Outcome, judge, without_running
from ..library.objects import Broken, Missing, import_failure
from ..library.pool import Pool
from ..worker.folder import Event

Answer = Outcome | Missing | Broken  # the last two if the package could not be imported this time
_SLOW_SECONDS = 0.2


class Runner:
    def __init__(self, pool: Pool, cache: Cache) -> None:
        self._pool, self._cache = pool, cache
        self._answers: dict[Example, Answer] = {}
        self._durations = cache.hints("durations")
        self._timed = False

    def close(self) -> None:
        if self._timed:
            self._cache.keep_hints("durations", self._durations)

    def run(self, examples: Iterable[Example]) -> Iterator[tuple[Example, Answer]]:
        """Each example with its answer, as it comes. Those known already come while others run."""
        known: list[Example] = []
        unknown: list[Example] = []
        for example in examples:
            kept = example not in self._answers and self._cache.from_library(
                self._question(example)
            )
            if kept:
                self._answers[example] = _from_json(kept)
            (known if example in self._answers else unknown).append(example)
        unknown.sort(key=lambda e: (e.package, -self._durations.get(_identity(e), 0)))
        # Taken from a queue, so that each job's events can be let go once they are stored.
        done: queue.SimpleQueue[Future[tuple[Example, Answer, list[Event]]]] = queue.SimpleQueue()
        for example in unknown:
            self._pool.executor.submit(self._run_one, example).add_done_callback(done.put)
        yield from ((example, self._answers[example]) for example in known)
        for _ in unknown:
            example, answer, events = done.get().result()
            self._keep(example, answer, events)
            yield example, answer

    def _question(self, example: Example) -> object:
        settings = self._pool.settings
        return example, settings.setup, settings.timeout, settings.tolerance, settings.rewrite

    def _run_one(self, example: Example) -> tuple[Example, Answer, list[Event]]:
        if outcome := without_running(example):
            return example, outcome, []
        settings = self._pool.settings

        def read(events: list[Event]) -> Outcome:
            return judge(example, events, settings.tolerance, settings.rewrite)

        events = self._pool.perform(
            example.job(settings.setup, settings.timeout),
            fresh=example.program.solo,
            failed=lambda events: read(events).problem is not None,
        )
        return example, import_failure(events, example.package) or read(events), events

    def _keep(self, example: Example, answer: Answer, events: list[Event]) -> None:
        self._answers[example] = answer
        if not isinstance(answer, Outcome):
            return
        self._timed |= self._durations.pop(_identity(example), None) is not None
        if answer.seconds > _SLOW_SECONDS:
            self._durations[_identity(example)], self._timed = round(answer.seconds, 2), True
        if answer.problem is None:  # a failure always runs again
            needs = self._cache.needs_of(events, by_function=True)
            self._cache.keep_from_library(self._question(example), vars(answer), needs)


def _identity(example: Example) -> str:
    return digest([statement.source for statement in example.program.statements])


def _from_json(kept: dict[str, Any]) -> Outcome:
    borrowed = {key: tuple(kept[key]) for key in ("from_blocks", "from_module")}
    return replace(Outcome(**{**kept, **borrowed}), cached=True)
