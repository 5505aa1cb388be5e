"""Run a session, and report how it went."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...core.findings import Finding
from ...core.report import Block, CheckedReference
from ...examples.example import Example
from ...examples.judging import Outcome
from ...examples.problems import Problem
from ...library.answers import Unavailable
from ...library.library import Library
from ..base import Context
from ..changes import with_history_of_error
from ..targets import IMPORT_ERROR, MISSING_TARGET, unavailable
from .building import Session
from .extents import run_entries
from .findings import findings_of
from .rules import FAILURES, FLAKY_EXAMPLE, NOTES

SESSION_RULES = (
    *FAILURES.values(),
    *NOTES.values(),
    FLAKY_EXAMPLE,
    MISSING_TARGET,
    IMPORT_ERROR,
)


def run_session(
    session: Session, context: Context, entry: CheckedReference | None = None
) -> Iterator[CheckedReference | Finding | Block]:
    """`entry` is the report's entry for it so far, if it has one."""
    example, library, start = session.example, context.library, session.location
    entry = entry or CheckedReference(
        path=start.path,
        line=start.line,
        target=session.target,
        status="resolved",
        code=session.code,
        language="pycon",
        kind=example.written_in,
    )
    outcome = outcome_of(session, library)
    if not isinstance(outcome, Outcome):
        name = session.target if example.is_copied else example.package
        finding = replace(unavailable(start, name, outcome, library), subject=name)
        yield from (replace(entry, status=finding.rule), finding)
        yield from run_entries(session, Outcome("skipped", f"{name} cannot be imported"))
        return
    yield from run_entries(session, outcome)
    yield replace(
        entry,
        verdict=outcome.verdict,
        reason=outcome.reason,
        cached=outcome.cached,
        seconds=round(outcome.seconds, 3),
        statements_run=outcome.statements_run,
        statements_skipped=outcome.statements_skipped,
    )
    yield from (with_history_of_error(own, context) for own in findings_of(session, outcome))


def outcome_of(session: Session, library: Library) -> Outcome | Unavailable:
    outcome = library.outcome(session.example)
    if session.example.is_copied or not isinstance(outcome, Outcome):
        return outcome
    return _without_losing_the_rest(session.example, outcome, library)


def _without_losing_the_rest(example: Example, outcome: Outcome, library: Library) -> Outcome:
    """A statement that ends the process takes the rest with it, so they run again without it.

    Otherwise a hang that a baseline excuses, or a download, would hide their failures.
    """
    total = outcome
    while (line := outcome.refused[0] if outcome.refused else outcome.stopped_at) is not None:
        old, host = example.statements, outcome.refused[1] if outcome.refused else ""
        statements = tuple(
            replace(s, refused_host=host) if s.line == line else s
            for s in old
            if host or s.line != line
        )
        example = replace(example, statements=statements)
        if statements == old or not isinstance(again := library.outcome(example), Outcome):
            break
        problems = [p for p in again.problems if not _is_among(p, total.problems)]
        notes = [note for note in again.notes if not _is_among(note, total.notes)]
        is_first_failure = problems and not total.problems
        outcome, total = (
            again,
            replace(
                total,
                verdict=again.verdict if is_first_failure else total.verdict,
                reason=None if is_first_failure else total.reason,
                problems=(*total.problems, *problems),
                notes=(*total.notes, *notes),
                statements_run=again.statements_run,
                statements_skipped=again.statements_skipped,
                ran=again.ran,
                excused=again.excused,
                cached=total.cached and again.cached,
                is_flaky=total.is_flaky or again.is_flaky,
            ),
        )
    return total


def _is_among(problem: Problem, others: Iterable[Problem]) -> bool:
    return any(other.line == problem.line for other in others)
