"""Check references against one library, with one worker pool and one cache."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..cache.results import Cache
from ..checks.examples import example_findings, example_of
from ..checks.references import Resolved, refusal, resolve, unavailable
from ..examples.display import show
from ..examples.example import Example
from ..examples.judging import Outcome
from ..library.lanes import environment, probe
from ..library.objects import Broken, Description, Missing, describe, is_described
from ..library.origins import Origins
from ..library.pool import Pool
from ..model import CheckedReference, Finding, Progress, Reference
from ..settings import Settings
from .running import Answer, Runner

Resolutions = Mapping[Reference, Resolved | Finding]


def silent(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Result:
    """One reference's part in a report, before severities are applied."""

    checked: CheckedReference
    findings: Sequence[Finding] = ()


class Checker:
    """It sees the library as it was when first asked, so make a new one after an edit."""

    def __init__(self, settings: Settings, root: Path, progress: Progress = silent) -> None:
        self.settings, self.progress = settings, progress
        record = ("calls" if settings.run else "files") if settings.cache_dir else None
        self._pool = Pool(settings, record)
        self.cache = Cache(root, settings, environment(settings), lambda: probe(settings))
        self.origins = Origins(self.cache)
        self._runner = Runner(self._pool, self.cache)
        self.named_elsewhere: list[Reference] = []  # in pages of the project that are not checked
        self._expected: set[str] = set()
        self._failing = self.cache.hints("failing")
        self._failing_before = dict(self._failing)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            self._pool.close()
        finally:
            self._runner.close()
            if self._failing != self._failing_before:
                self.cache.keep_hints("failing", self._failing)
            self.cache.close()

    def expect(self, references: Iterable[Reference]) -> None:
        """Start the imports that these will need, while more pages are read."""
        for reference in references:
            package = reference.object_path.partition(".")[0]
            if refusal(reference, self.settings):
                continue
            will_run = self.settings.run and reference.run and reference.target in self._failing
            is_first = package not in self._expected
            self._expected.add(package)
            if will_run or (is_first and not is_described(self.cache, reference.object_path)):
                self._pool.preload(package)

    def describe(self, paths: Iterable[str], question: str = "object") -> dict[str, Description]:
        return describe(self._pool, self.cache, paths, question)

    def describe_allowed(self, references: Iterable[Reference]) -> dict[str, Description]:
        paths = {r.object_path for r in references if not refusal(r, self.settings)}
        self.progress("Importing", 0, len(paths))
        return self.describe(paths)

    def resolve(self, references: Iterable[Reference]) -> Resolutions:
        distinct = sorted(set(references))  # a file that several pages include repeats its own
        described = self.describe_allowed(distinct)
        return {
            reference: refusal(reference, self.settings)
            or resolve(reference, described[reference.object_path], self.settings, self.origins)
            for reference in distinct
        }

    def outcomes(self, examples: Collection[Example]) -> Iterator[tuple[Example, Answer]]:
        for done, pair in enumerate(self._runner.run(examples), 1):
            yield pair
            self.progress("Running examples", done, len(examples))

    def run(self, resolutions: Resolutions) -> dict[Reference, Result]:
        users: dict[Example, list[Reference]] = {}  # equal examples run once
        results = {}
        for reference, resolution in resolutions.items():
            if isinstance(resolution, Resolved) and self.settings.run and reference.run:
                users.setdefault(example_of(resolution, self.settings), []).append(reference)
            else:
                results[reference] = self._conclude(reference, resolution, None)
        if users:
            self.progress("Running examples", 0, len(users))
        for example, answer in self.outcomes(users):
            for reference in users[example]:
                results[reference] = self._conclude(reference, resolutions[reference], answer)
                self._failing.pop(reference.target, None)
                if isinstance(answer, Outcome) and answer.problem and not example.program.fault:
                    self._failing[reference.target] = 1
        return {reference: results[reference] for reference in resolutions}

    def _conclude(
        self,
        reference: Reference,
        resolution: Resolved | Finding,
        outcome: Outcome | Missing | Broken | None,
    ) -> Result:
        entry = CheckedReference(
            path=reference.path, line=reference.line, target=reference.target, status="resolved"
        )
        if isinstance(outcome, Missing | Broken):
            resolution, outcome = unavailable(reference, outcome, self.settings, self.origins), None
        if isinstance(resolution, Finding):
            return Result(
                replace(entry, status=resolution.rule), [replace(resolution, subject=entry.target)]
            )
        shown = show(resolution.blocks[-1], script=reference.script)
        entry = replace(entry, code=shown.code, language=shown.language)
        if outcome is None:
            return Result(entry)
        findings = example_findings(resolution, outcome, self.origins)
        return Result(
            with_outcome(entry, outcome), [replace(f, subject=entry.target) for f in findings]
        )


def with_outcome(entry: CheckedReference, outcome: Outcome) -> CheckedReference:
    return replace(
        entry,
        verdict=outcome.verdict,
        reason=outcome.reason,
        cached=outcome.cached,
        seconds=round(outcome.seconds, 3),
        statements_run=outcome.statements_run,
        statements_skipped=outcome.statements_skipped,
    )
