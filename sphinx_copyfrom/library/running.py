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
# The cause of a failure may have been mended where the cache cannot see.
_PASSES_TO_FORGET = 20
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
            if self._pool.settings.repeat == 1 and (
                kept := self._cache.from_library(self._question(example))
            ):
                yield example, replace(msgspec.convert(kept, Outcome), cached=True)
            else:
                unknown.append(example)
        unknown.sort(key=lambda e: (e.package, -self._durations.get(_identity(e), 0)))
        # Taken from a queue, so that each job's reply can be let go once it is stored.
        done: queue.SimpleQueue[Future[_Run]] = queue.SimpleQueue()
        for example in unknown:
            # A failure with shared imports runs again without, so a known one starts that way.
            share = not self._cache.from_library(("failure", self._question(example)))
            job = self._pool.executor.submit(self._run_repeatedly, example, share)
            job.add_done_callback(done.put)
        for _ in unknown:
            example, answer, reply = done.get().result()
            yield (
                example,
                self._keep(example, answer, reply) if isinstance(answer, Outcome) else answer,
            )

    def _question(self, example: Example) -> object:
        settings = self._pool.settings
        return (
            example,
            settings.setup,
            settings.timeout,
            settings.tolerance,
            settings.rewrite,
            settings.working_dir,
            example.item and settings.pytest and settings.pytest[1:],
        )

    def _run_repeatedly(self, example: Example, share: bool) -> _Run:
        """The first failure if there is one, and otherwise the first run."""
        chosen, verdicts = None, set()
        for _ in range(self._pool.settings.repeat):
            _, outcome, reply = run = self._run_one(example, share)
            if not isinstance(outcome, Outcome) or reply is None:
                return run
            if chosen is None or (outcome.problem and not chosen[0].problem):
                chosen = outcome, reply
            verdicts.add(outcome.verdict)
            if outcome.is_flaky or ("passed" in verdicts and chosen[0].problem):
                return example, replace(chosen[0], is_flaky=True), chosen[1]
        assert chosen
        return example, *chosen

    def _run_one(self, example: Example, share: bool = False) -> _Run:
        if known := without_running(example):
            return example, known, None
        reply = self._pool.run(example, share=share)
        failure = import_failure(reply, example.package)
        outcome = failure or judge(example, reply, self._pool.settings)
        if isinstance(outcome, Outcome) and may_need_its_module(example, outcome):
            in_module = replace(example, with_module_names=True)
            _, second, again = self._run_one(in_module)
            if isinstance(second, Outcome) and second.verdict == "passed":
                # A second chance must not hide an example that fails at random.
                third = judge(example, self._pool.run(example), self._pool.settings)
                if third.verdict == "passed" or third.is_flaky or outcome.is_flaky:
                    return example, replace(outcome, is_flaky=True), reply
                return example, replace(second, as_script=outcome.problem), again
        return example, outcome, reply

    def _keep(self, example: Example, outcome: Outcome, reply: Reply | None) -> Outcome:
        self._timed |= self._durations.pop(_identity(example), None) is not None
        if outcome.seconds > _SLOW_SECONDS:
            self._durations[_identity(example)], self._timed = round(outcome.seconds, 2), True
        cache, question = self._cache, self._question(example)
        failure = ("failure", question)  # its value is how many more passes it takes to forget it
        if outcome.problem:  # a failure always runs again
            passed_before = cache.from_library(failure) not in (None, _PASSES_TO_FORGET)
            kept = cache.from_library(question)
            if kept:
                cache.forget(question)
            if reply and outcome.verdict != "timeout":  # a busy machine is no fault of the example
                cache.keep_from_library(failure, _PASSES_TO_FORGET, cache.needs_of_failure(reply))
                passed_before |= bool(kept) and kept["verdict"] == "passed"
                return replace(outcome, is_flaky=outcome.is_flaky or passed_before)
        elif outcome.verdict == "passed" and (left := cache.from_library(failure)):
            cache.amend(failure, max(left - self._pool.settings.repeat, 0) or None)
            return replace(outcome, is_flaky=True)
        else:
            needs = cache.needs_of(reply, by_function=True)
            cache.keep_from_library(question, msgspec.to_builtins(outcome), needs)
        return outcome


def _identity(example: Example) -> str:
    return digest([statement.source for statement in example.statements])
