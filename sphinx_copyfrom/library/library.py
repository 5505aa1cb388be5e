"""The documented library, as checks see it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from ..core.progress import Progress, silent
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.judging import Outcome
from ..worker.protocol import Recording
from .answers import Answer, Collected, DocstringInfo, Exports, Question, SignatureInfo, Unavailable
from .cache.results import Cache
from .cache.store import digest
from .describing import describe, was_described
from .interpreter import environment, locate, probe
from .origins import Origins
from .pool import Pool
from .running import Runner

T = TypeVar("T")


class Library:
    """Answers questions and runs examples. It hides the cache and the worker.

    Each answer is kept for as long as this object lives, so make a new one after an edit.
    """

    def __init__(self, settings: Settings, root: Path, progress: Progress = silent) -> None:
        self.settings, self.progress = settings, progress
        record: Recording = "calls" if settings.run else "files"
        self.pool = Pool(settings, root, record if settings.cache_dir else None)
        self.cache = Cache(root, settings, environment(settings), lambda: self._interpreter)
        self.origins = Origins(self.cache)
        self._runner = Runner(self.pool, self.cache)
        self._answers: dict[Question, Answer] = {}
        self._outcomes: dict[Example, Outcome | Unavailable] = {}
        self._helpers: dict[object, Any] = {}
        self._places: dict[str, list[str]] = {}
        self.outcomes_asked = 0
        self._expected: set[str] = set()

    def close(self) -> None:
        try:
            self.pool.close()
        finally:
            self._runner.close()
            self.cache.close()

    def cancel(self) -> None:
        """From any thread: stop waiting for the library. No later answer means anything."""
        self.pool.cancel()

    def expect(self, path: str, *, will_run: bool) -> None:
        """Start the import that this object needs, unless the cache is likely to do."""
        package = path.partition(".")[0]
        is_first = package not in self._expected
        self._expected.add(package)
        if will_run or (is_first and not self.cache.from_library(Question("docstring", path))):
            self.pool.preload(package)

    def expect_package(self, package: str) -> None:
        """Start importing a package, unless the cache has current answers about it."""
        if not was_described(self.cache, package):
            self.pool.preload(package)

    def expect_pytest(self, package: str) -> None:
        """Start loading pytest beside this package, unless the cache has what it collects."""
        if not self.cache.from_library(self._collection(package)):
            self.pool.preload(package, with_pytest=True)

    @cached_property
    def _interpreter(self) -> dict[str, Any] | None:
        return probe(self.settings)

    def search_path(self) -> list[str]:
        """The folders in which the library's interpreter looks for packages."""
        return [*self.settings.path, *(self._interpreter or {}).get("path", ())]

    def places(self, package: str) -> list[str]:
        """Its folders, or its one file. It is not imported."""
        if package not in self._places:
            asked = {package, *self.settings.own_packages}  # each question starts an interpreter
            self._places |= {name: [] for name in asked} | locate(self.settings, asked)
        return self._places[package]

    def ask(self, questions: Iterable[Question]) -> None:
        """Get many answers at once, which is far quicker than one by one."""
        if new := {question for question in questions if question not in self._answers}:
            self.progress("Importing", 0, len(new))
            self._answers |= describe(self.pool, self.cache, new)

    def answer(self, question: Question) -> Answer:
        self.ask([question])
        return self._answers[question]

    def knows(self, question: Question) -> bool:
        return question in self._answers

    def answered(self) -> set[Question]:
        return set(self._answers)

    def keep_answers(self) -> str:
        """Note all the answers so far. `answers_hold` takes the key that this returns."""
        needs, uncached = self.cache.needs_of_answers(self._answers)
        again = [(msgspec.to_builtins(q), digest(self._answers[q])) for q in sorted(uncached)]
        self.cache.keep_from_library(
            ("answers", key := digest(needs, again)), {"again": again}, needs
        )
        return key

    def answers_hold(self, key: str) -> bool:
        """Those that the cache does not keep, such as failures, are asked for again."""
        if not (kept := self.cache.from_library(("answers", key))):
            return False
        before = {msgspec.convert(question, Question): old for question, old in kept["again"]}
        self.ask(before)
        return all(digest(self._answers[question]) == old for question, old in before.items())

    def docstring(self, path: str) -> DocstringInfo | Unavailable:
        return cast(DocstringInfo | Unavailable, self.answer(Question("docstring", path)))

    def signature(self, path: str, symbols: tuple[str, ...] = ()) -> SignatureInfo | Unavailable:
        return cast(SignatureInfo | Unavailable, self.answer(Question("signature", path, symbols)))

    def exported_by(self, module: str, *, with_imports: bool = False) -> set[str]:
        """Its public functions and classes. `with_imports` gives all that a star import does."""
        answer = self.answer(Question("exports", module, (module.partition(".")[0],)))
        if not isinstance(answer, Exports):
            return set()
        if answer.listed is not None:
            return set(answer.listed)
        imported = (*answer.foreign, *answer.modules) if with_imports else ()
        return {name for name in (*answer.objects, *imported) if name[0] != "_"}

    def collected(self, package: str) -> Collected | Unavailable:
        """pytest is loaded beside this package. The `pytest` setting must be set."""
        return cast(Collected | Unavailable, self.answer(self._collection(package)))

    def _collection(self, package: str) -> Question:
        return Question("collection", package, (self.settings.pytest or ())[1:])

    def run(self, examples: Iterable[Example]) -> None:
        """Run many examples side by side. Equal ones run once."""
        for _ in self.run_each(examples):
            pass

    def run_each(self, examples: Iterable[Example]) -> Iterator[Example]:
        """Like `run`, but it yields each example as soon as its outcome is known."""
        distinct = dict.fromkeys(examples)
        yield from (example for example in distinct if example in self._outcomes)
        if new := [example for example in distinct if example not in self._outcomes]:
            self.progress("Running examples", 0, len(new))
            for done, (example, outcome) in enumerate(self._runner.run(new), 1):
                self._outcomes[example] = outcome
                self.progress("Running examples", done, len(new))
                yield example

    def outcome(self, example: Example) -> Outcome | Unavailable:
        self.outcomes_asked += 1
        self.run([example])
        return self._outcomes[example]

    def helper(self, make: Callable[["Library"], T]) -> T:
        """One `make(self)` for this library. A check with jobs of its own keeps results in it."""
        if make not in self._helpers:
            self._helpers[make] = make(self)
        return cast(T, self._helpers[make])
