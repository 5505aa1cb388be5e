"""A file that the editor has open, and what is known of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path

from ..core.findings import Finding
from ..sources.source import Source
from .examples import Lines, Outcome

RUNNING = "running"


def source_from_text(path: Path, text: str) -> Source:
    return Source(path, text.encode("utf-8", "replace"), "utf-8")


@dataclass(eq=False)
class OpenFile:
    uri: str
    source: Source
    version: int
    read: list[Finding] = field(default_factory=list)  # what is found without running anything
    outcomes: list[Outcome] = field(default_factory=list)  # of examples not edited since they ran
    checked: list[Finding] | None = None  # a whole check's findings, until anything changes
    running: list[int | None] = field(default_factory=list)  # lines; None stands for all

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def findings(self) -> list[Finding]:
        if self.checked is not None:
            return self.checked
        marked = {(f.path, f.line) for f in self.read if f.severity == "error"}
        ran = (finding for outcome in self.outcomes for finding in outcome.findings)
        return list(
            dict.fromkeys([*self.read, *(f for f in ran if (f.path, f.line) not in marked)])
        )

    def edit(self, text: str, version: int) -> None:
        old, self.source, self.version = self.source, source_from_text(self.path, text), version
        self.outcomes = list(_moved(self.outcomes, old, self.source))

    def add(self, outcome: Outcome, ran_on: Source) -> None:
        for new in _moved([outcome], ran_on, self.source):
            self.outcomes = [*(own for own in self.outcomes if own.lines != new.lines), new]

    def verdict(self, lines: Lines) -> str | None:
        overlapping = (
            o for o in self.outcomes if o.lines[0] <= lines[1] and lines[0] <= o.lines[1]
        )
        is_running = any(line is None or lines[0] <= line <= lines[1] for line in self.running)
        return next((outcome.verdict for outcome in overlapping), RUNNING if is_running else None)


def _moved(outcomes: list[Outcome], old: Source, new: Source) -> Iterator[Outcome]:
    """Those whose lines are all still there, at their new places."""
    if not outcomes or old.text == new.text:
        yield from outcomes
        return
    kept = SequenceMatcher(None, old.lines, new.lines, autojunk=False).get_matching_blocks()
    for outcome in outcomes:
        first, last = outcome.lines
        for by in (b - a for a, b, size in kept if a < first and last <= a + size):
            findings = tuple(
                replace(f, line=f.line + by, end_line=f.end_line and f.end_line + by, fixes=())
                for f in outcome.findings
            )
            yield replace(outcome, lines=(first + by, last + by), findings=findings)
