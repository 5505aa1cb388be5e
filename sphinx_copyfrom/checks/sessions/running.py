"""Run a session, and report each of its failures."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ...core.findings import Finding
from ...core.location import NOWHERE
from ...core.report import CheckedReference
from ...core.wording import count, first_line
from ...examples.example import Example
from ...examples.judging import Outcome, Problem
from ...library.library import Library
from ...worker.protocol import SETUP
from ..base import Context
from ..examples import (
    FAILURES,
    FLAKY_EXAMPLE,
    FORGIVEN_DIFFERENCE,
    flaky_finding,
    repair_of,
    with_outcome,
)
from ..targets import IMPORT_ERROR, MISSING_TARGET, unavailable
from ..tracebacks import cause_of, draw_traceback
from .building import Place, Session

SESSION_RULES = (
    *FAILURES.values(),
    FORGIVEN_DIFFERENCE,
    FLAKY_EXAMPLE,
    MISSING_TARGET,
    IMPORT_ERROR,
)


def session_template(
    target: str, package: str, module: str, names: Iterable[str], context: Context
) -> Session:
    """A session with no code yet. The `skip` setting may match any of its `names`."""
    settings, names = context.settings, list(names)
    reasons = (
        why for glob, why in settings.skip.items() if any(fnmatchcase(name, glob) for name in names)
    )
    is_page = module == "builtins"
    example = Example(
        package,
        module,
        (),
        skip=next(reasons, None),
        written_in="page" if is_page else "docstring",
        flags=settings.doctest_flags,
        tool=settings.tool,
        name=settings.module_name if is_page else "__main__",
        prompt_name=settings.prompt_module_name,
        # A block that shares its names with no other is meant to stand alone.
        with_module_names=not is_page and settings.share_names != "block",
        is_session=True,
        watch_prints=settings.strict_prompts or settings.output_comments,
    )
    return Session(example, target, "", (), NOWHERE)


def run_session(
    session: Session, prefix: str, context: Context
) -> Iterator[CheckedReference | Finding]:
    """`prefix` starts the subject of each finding."""
    example, library, start = session.example, context.library, session.location
    entry = CheckedReference(
        path=start.path,
        line=start.line,
        target=session.target,
        status="resolved",
        code=session.code,
        language="pycon",
        kind=example.written_in,
    )
    outcome = library.outcome(example)
    if not isinstance(outcome, Outcome):
        finding = unavailable(start, example.package, outcome, library)
        yield from (replace(entry, status=finding.rule), finding)
        return
    first = _without_losing_the_rest(example, outcome, library)
    problems = [*(() if example.skip else session.faults), *first.problems, *first.notes]
    if session.faults and not example.skip and not first.problems:
        first = replace(first, verdict="failed", reason=None)
    yield with_outcome(entry, first)
    yield from (session_finding(session, problem, prefix) for problem in problems)
    if first.is_flaky:
        yield flaky_finding(start, "this example", prefix)


def _without_losing_the_rest(example: Example, outcome: Outcome, library: Library) -> Outcome:
    """A statement that ends the process takes the rest with it, so they run again without it.

    Otherwise a hang that a baseline excuses, or a download, would hide their failures.
    """
    total = outcome
    while (line := outcome.refused[0] if outcome.refused else outcome.stopped_at) is not None:
        old, host = example.program.statements, outcome.refused[1] if outcome.refused else ""
        statements = tuple(
            replace(s, refused_host=host) if s.line == line else s
            for s in old
            if host or s.line != line
        )
        example = replace(example, programs=(replace(example.program, statements=statements),))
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
                cached=total.cached and again.cached,
                is_flaky=total.is_flaky or again.is_flaky,
            ),
        )
    return total


def _is_among(problem: Problem, others: Iterable[Problem]) -> bool:
    return any((other.block, other.line) == (problem.block, problem.line) for other in others)


def session_finding(session: Session, problem: Problem, prefix: str) -> Finding:
    def describe(block: int, line: int) -> str:
        if block == SETUP:
            return f"the setup setting, line {line + 1}"
        place = session.places[min(line, len(session.places) - 1)]
        return place.setting or str(place.origin or place.location)

    statements = session.example.program.statements
    statement = next((s for s in reversed(statements) if s.line <= problem.line), None)
    line, source = (
        problem.line,
        statement.source if statement and statement.line == problem.line else "",
    )
    if statement and statement.is_whole and problem.block != SETUP:  # point inside the script
        frames = problem.error["frames"] if problem.error else []
        line = next((f["line"] for f in frames if f["block"] == 0), line)
        lines = statement.source.split("\n")
        source = lines[min(max(line - statement.line, 0), len(lines) - 1)]
    place = (
        Place(session.location)
        if problem.block == SETUP
        else session.places[min(line, len(session.places) - 1)]
    )
    culprit = "the setup code" if problem.block == SETUP else place.setting or "this example"
    message = f"{culprit} {problem.message}"
    if problem.followers:
        message += f"; {count(problem.followers, 'later statement')} failed for want of its names"
    return FAILURES.get(problem.rule, FORGIVEN_DIFFERENCE).at(
        place.location,
        message,
        help=f"correct {place.setting}" if place.setting and problem.error else problem.help,
        origin=place.origin,
        detail=draw_traceback(problem.error, describe) if problem.error else problem.detail,
        subject=f"{prefix} {first_line(source)}",
        cause=cause_of(problem.error),
        repair=repair_of(problem),
    )
