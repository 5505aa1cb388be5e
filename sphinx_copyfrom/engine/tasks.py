"""The engine's unit of work: one part of a page, with the checks that look at it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..checks.base import Check, Context, Part
from ..checks.registry import CHECKS
from ..core.findings import Finding
from ..core.location import Location
from ..core.report import CheckedReference, Record, Report
from ..core.wording import printable
from ..examples.example import Example
from ..library.answers import Question
from ..sources.document import Document, Suppression


@dataclass(frozen=True)
class Task:
    part: Part
    checks: tuple[Check[Any], ...]

    @property
    def label(self) -> str | None:
        """The name of its test under pytest, if it does not share a test with other tasks."""
        return next((check.label(self.part) for check in self.checks if check.label), None)

    @property
    def name(self) -> str:
        return self.label or self.checks[0].name

    @property
    def is_shown_docstring(self) -> bool:
        return any(check.comments for check in self.checks)

    @property
    def comments(self) -> list[Suppression]:
        return [c for check in self.checks if check.comments for c in check.comments(self.part)]

    def may_break(self, rules: Collection[str]) -> bool:
        return any(rule.name in rules for check in self.checks for rule in check.rules)

    def questions(self, context: Context) -> list[Question]:
        return [q for check in self.checks for q in check.questions(self.part, context)]

    def later_questions(self, context: Context) -> list[Question]:
        return [q for check in self.checks for q in check.later_questions(self.part, context)]

    def examples(self, context: Context) -> list[Example]:
        return [e for check in self.checks for e in check.examples(self.part, context)]

    @property
    def needs_preparing(self) -> bool:
        return any(check.prepare for check in self.checks)

    def run(self, context: Context) -> "Result":
        result, asked = Result(), context.library.outcomes_asked
        for item in (item for check in self.checks for item in check.run(self.part, context)):
            if isinstance(item, Finding):
                result.findings.append(item)
            elif isinstance(item, Record):
                result.records.append(item)
            else:
                result.entry = item  # a later check knows more, such as the verdict
        result.rests_on_a_run = context.library.outcomes_asked > asked
        return result


@dataclass
class Result:
    """What a task found, before severities, comments and the baseline are applied."""

    findings: list[Finding] = field(default_factory=list)
    entry: CheckedReference | None = None  # if its part shows or runs an example
    records: list[Record] = field(default_factory=list)
    rests_on_a_run: bool = False  # whether the outcome of an example went into it

    def problems(self, errors: Collection[tuple[Location, str]]) -> tuple[str, ...]:
        """To show below a copied example. `errors` are the places and rules that fail the build."""
        return tuple(
            printable(f"{finding.message} [{finding.rule}]")
            + (f" Did you mean {finding.suggestion}?" if finding.suggestion else "")
            for finding in self.findings
            # Having nothing to show is always explained.
            if (finding.location, finding.rule) in errors
            or not self.entry
            or self.entry.code is None
        )


def plan_tasks(document: Document, checks: Iterable[Check[Any]], context: Context) -> list[Task]:
    by_part: dict[Part, dict[Check[Any], None]] = {}
    for check in checks:
        for part in check.parts(document, context):
            by_part.setdefault(part, {})[check] = None
    return [Task(part, tuple(own)) for part, own in by_part.items()]


def prepare_tasks(tasks: Iterable[Task], context: Context) -> None:
    """Call each `prepare` function once, with all the parts that need it."""
    batches: dict[Any, list[Part]] = {}
    for task in tasks:
        for check in (check for check in task.checks if check.prepare):
            batches.setdefault(check.prepare, []).append(task.part)
    for prepare, parts in batches.items():
        prepare(parts, context)


def in_report_order(tasks: Iterable[Task]) -> list[Task]:
    """Without repeats: a file that several pages include gives the same tasks to each page."""
    ranks = {check: rank for rank, check in enumerate(CHECKS)}
    return sorted(
        dict.fromkeys(tasks), key=lambda t: (ranks.get(t.checks[0], len(ranks)), t.part.location)
    )


def make_report(
    results: Iterable[Result],
    findings: Iterable[Finding],
    warnings: Iterable[str] = (),
    *,
    suppressed: int = 0,
    baselined: int = 0,
) -> Report:
    results = list(results)
    entries = tuple(result.entry for result in results if result.entry)
    return Report.of(
        [record for result in results for record in result.records],
        references=entries,
        findings=tuple(findings),
        warnings=(*warnings, *all_skipped_warning(entries)),
        suppressed=suppressed,
        baselined=baselined,
    )


def all_skipped_warning(entries: Iterable[CheckedReference | None]) -> list[str]:
    """Stops at the first example that ran, so a lazy caller need not run the others."""
    reasons = []
    for entry in entries:
        if entry and entry.verdict == "skipped":
            reasons.append(entry.reason)
        elif entry and entry.verdict:
            return []
    return [
        f"every example was skipped, so nothing was proved (the first: {r})" for r in reasons[:1]
    ]
