"""Run the examples whose outcome is not known yet, the slowest first."""

import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace

import msgspec

from ..examples.example import Example
from ..examples.judging import Outcome, judge, may_need_its_module, without_running
from ..worker.protocol import Reply
from .answers import Unavailable
from .cache.results import Cache
from .cache.store import digest
from .describing import import_failure
from .pool import Pool

_SLOW_SECONDS = 0.2
_Run = tuple[Example, Outcome | Unavailable, Reply | None]


class Runner:
    def __init__(self, pool: Pool, cache: Cache) -> None:
        self._pool, self._cache = pool, cache
        self._durations = cache.hints("durations")
        self._timed = False

    def close(self) -> None:
        if self._timed:
            self._cache.keep_hints("durations", self._durations)

    def run(self, examples: Iterable[Example]) -> Iterator[tuple[Example, Outcome | Unavailable]]:
        """Each example with its outcome, as it comes."""
        unknown = []
        for example in examples:
            if kept := self._cache.from_library(self._question(example)):
                yield example, replace(msgspec.convert(kept, Outcome), cached=True)
            else:
                unknown.append(example)
        unknown.sort(key=lambda e: (e.package, -self._durations.get(_identity(e), 0)))
        # Taken from a queue, so that each job's reply can be let go once it is stored.
        done: queue.SimpleQueue[Future[_Run]] = queue.SimpleQueue()
        for example in unknown:
            self._pool.executor.submit(self._run_one, example).add_done_callback(done.put)
        for _ in unknown:
            example, answer, reply = done.get().result()
            self._keep(example, answer, reply)
            yield example, answer

    def _question(self, example: Example) -> object:
        settings = self._pool.settings
        return (
            example,
            settings.setup,
            settings.timeout,
            settings.tolerance,
            settings.rewrite,
            settings.working_dir,
        )

    def _run_one(self, example: Example) -> _Run:
        if known := without_running(example):
            return example, known, None
        reply = self._pool.run(example)
        failure = import_failure(reply, example.package)
        outcome = failure or judge(example, reply, self._pool.settings)
        if isinstance(outcome, Outcome) and may_need_its_module(example, outcome):
            in_module = replace(example, with_module_names=True)
            _, second, again = self._run_one(in_module)
            if isinstance(second, Outcome) and second.verdict == "passed":
                return example, second, again
        return example, outcome, reply

    def _keep(self, example: Example, answer: Outcome | Unavailable, reply: Reply | None) -> None:
        if not isinstance(answer, Outcome):
            return
        self._timed |= self._durations.pop(_identity(example), None) is not None
        if answer.seconds > _SLOW_SECONDS:
            self._durations[_identity(example)], self._timed = round(answer.seconds, 2), True
        if answer.problem is None:  # a failure always runs again
            needs = self._cache.needs_of(reply, by_function=True)
            self._cache.keep_from_library(
                self._question(example), msgspec.to_builtins(answer), needs
            )


def _identity(example: Example) -> str:
    return digest([statement.source for statement in example.program.statements])
