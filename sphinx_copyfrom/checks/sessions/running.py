"""Run a session, and report each of its failures."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ...core.findings import Finding
from ...core.location import NOWHERE
from ...core.report import CheckedReference
from ...core.settings.values import DOCTEST_FLAGS
from ...core.wording import count, first_line
from ...examples.example import Example
from ...examples.judging import Outcome, Problem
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
        flags=_flags(context),
        name=settings.module_name if is_page else "__main__",
        prompt_name=settings.prompt_module_name,
        # A block that shares its names with no other is meant to stand alone.
        with_module_names=not is_page and settings.share_names != "block",
        is_session=True,
        watch_prints=settings.strict_prompts or settings.output_comments,
    )
    return Session(example, target, "", (), NOWHERE)


def _flags(context: Context) -> tuple[str, ...]:
    bits = context.conf.names.get("doctest_default_flags")
    if not isinstance(bits, int):
        return context.settings.doctest_flags
    import doctest  # slow, and seldom needed

    named = (name for name, bit in doctest.OPTIONFLAGS_BY_NAME.items() if bits & bit)
    own = (
        name for name in context.settings.doctest_flags if name not in doctest.OPTIONFLAGS_BY_NAME
    )
    return tuple(name for name in (*named, *own) if name in DOCTEST_FLAGS)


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
    first = outcome
    problems = [*(() if example.skip else session.faults), *outcome.problems, *outcome.notes]
    # A statement that hangs or crashes takes the rest with it. If a baseline excused that, it would
    # hide their failures, so they run again without it.
    while (line := outcome.stopped_at) is not None:
        statements = tuple(s for s in example.program.statements if s.line != line)
        if len(statements) == len(example.program.statements):
            break
        example = replace(example, programs=(replace(example.program, statements=statements),))
        if not isinstance(again := library.outcome(example), Outcome):
            break
        outcome = again
        problems += [p for p in (*again.problems, *again.notes) if p.line > line]
        first = replace(
            first, statements_run=again.statements_run, statements_skipped=again.statements_skipped
        )
    if session.faults and not example.skip and not first.problems:
        first = replace(first, verdict="failed", reason=None)
    yield with_outcome(entry, first)
    yield from (session_finding(session, problem, prefix) for problem in problems)
    if first.is_flaky:
        yield flaky_finding(start, "this example", prefix)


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
