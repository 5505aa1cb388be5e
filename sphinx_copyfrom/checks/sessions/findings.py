"""Put what went wrong in a session into words, at the line that is to blame."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from ...core.findings import Failure, Finding, Rule
from ...core.wording import count, first_line
from ...examples.judging import Outcome
from ...examples.problems import FIX_CODE, Problem
from ...examples.scripts import uses_unsure_variable
from ...examples.statements import Statement
from ...sources.document import SCRIPT, PageBlock
from ...worker.protocol import SETUP
from ..tracebacks import cause_of, draw_traceback
from .building import Session
from .pieces import Piece, Place
from .rules import EXAMPLE_MISMATCH, FAILURES, FLAKY_EXAMPLE, IMPLICIT_NAME, NOTES

_EXPECTING = {
    "code-cell": "tag the cell raises-exception",
    "ipython": "give the directive :okexcept:",
    "jupyter-execute": "give the directive :raises:",
    SCRIPT: "list the script in expected_failing_examples",
}


def findings_of(session: Session, outcome: Outcome) -> Iterator[Finding]:
    # A reference is one line of its page, so its first failure will do.
    problems = outcome.problems[:1] if session.example.is_copied else outcome.problems
    notes = [note for note in outcome.notes if not _shows_what_it_documents(session, note)]
    yield from (session_finding(session, problem, outcome) for problem in (*problems, *notes))
    yield from _borrowed_names(session, outcome)
    if outcome.is_flaky:
        yield FLAKY_EXAMPLE.at(
            session.location,
            f"{_name_of(session)} has both passed and failed, with nothing changed",
            help="seed its random numbers, or write ... for output that varies; "
            "--repeat N tests it",
            subject=session.subject,
        )


def _shows_what_it_documents(session: Session, note: Problem) -> bool:
    """The docstring and the reference entry of a deprecated object may use it."""
    if not note.deprecated:
        return False
    piece = _piece_at(session, note.line)
    owner = piece.block.owner if isinstance(piece.block, PageBlock) else ""
    about = (piece.holder.path if piece.holder else owner).split(".")
    is_named = any(name.rpartition(".")[2] in about for name in note.deprecated)
    return is_named or piece.is_old or "deprecat" in getattr(piece.block, "lead_in", "").lower()


def _piece_at(session: Session, line: int) -> Piece:
    starts = accumulate(map(len, session.pieces), initial=0)
    *_, piece = (p for p, at in zip(session.pieces, starts, strict=False) if at <= line)
    return piece


def session_finding(session: Session, problem: Problem, outcome: Outcome | None = None) -> Finding:
    statement, line, place = _blame(session, problem)
    name, hint = _name_of(session), problem.help
    if place.holder and place.origin and not session.example.is_copied:
        name = f"an example of {place.holder.path}"  # the page has only autodoc's directive
    if problem.line == SETUP and session.example.item:
        culprit, hint = f"a fixture or the setup code, before {name},", "correct that code"
    elif problem.line == SETUP:
        culprit, hint = f"the setup code, before {name},", "correct the setup setting"
    elif place.setting:
        culprit, hint = place.setting, f"correct {place.setting}" if problem.error else hint
    elif statement and statement.role == "earlier":
        culprit = f"an earlier block, which {name} needs,"
    else:
        culprit = name
    message = f"{culprit} {problem.message}"
    if problem.followers:
        message += f"; {count(problem.followers, 'later statement')} failed for want of its names"
    rule: Rule = (FAILURES | NOTES)[problem.rule]
    if rule.severity == "error" and _has_escaped_newline(session, place):
        hint = 'a \\n in the docstring became a line break; start it with r"""'
    key = f"{session.name}#{statement.skip_key}" if statement and statement.skip_key else ""
    if statement and statement.is_plain and rule.severity == "error" and not problem.is_in_remark:
        hint = f'correct it; or if it only cannot run here, add "{key}" = "the reason" under [skip]'
    if session.example.is_notebook and not place.setting:
        hint = _for_a_cell(session, problem, statement) or hint
    finding = rule.at(
        place.location,
        message,
        help=hint,
        origin=place.origin,
        detail=_detail(session, problem, statement, place),
        subject=_subject(session, statement, line),
        cause=cause_of(problem.error),
        repair="update" if rule is EXAMPLE_MISMATCH and not problem.is_in_remark else None,
    )
    start = _place_at(session, statement.line).origin if statement else None
    failure = _failure(session, problem, statement, outcome) if key and statement else None
    return replace(finding, statement=start, failure=failure, error=problem.error)


def _for_a_cell(session: Session, problem: Problem, statement: Statement | None) -> str | None:
    """doctest's comments mean nothing in a cell."""
    if statement and problem.rule == "example-timeout":
        return "raise the timeout setting, or name its file under [skip]"
    if not statement or problem.help != FIX_CODE:
        return None
    way = _EXPECTING.get(_piece_at(session, statement.line).block.directive)
    return "correct the example or the library" + (
        f"; if it is meant to fail, {way}" if way else ""
    )


def _failure(
    session: Session, problem: Problem, statement: Statement, outcome: Outcome | None
) -> Failure:
    piece = _piece_at(session, statement.line)
    done = {*outcome.ran, *(p.line for p in outcome.problems if not p.error)} if outcome else set()
    earlier = [s for s in session.example.statements if s.line < statement.line]
    is_unsure = uses_unsure_variable(
        statement.source, ((s.source, s.line in done) for s in earlier)
    )
    alike = filter(None, map(session.example.statement_at, problem.alike))
    return Failure(
        skip_keys=tuple(f"{session.name}#{one.skip_key}" for one in (statement, *alike)),
        error=problem.error,
        is_plain=statement.is_plain,
        is_under_pytest=session.example.item is not None,
        is_cell=session.example.is_notebook,
        is_old=piece.is_old,
        is_sequel=piece.follows_a_fragment or is_unsure,
    )


def _name_of(session: Session) -> str:
    return f"the example of {session.target}" if session.example.is_copied else "this example"


def _blame(session: Session, problem: Problem) -> tuple[Statement | None, int, Place]:
    """The statement that has the problem, and the line in it where an exception was raised."""
    if problem.line == SETUP:
        return None, SETUP, Place(session.location)
    statement, line = session.example.statement_at(problem.line), problem.line
    # doctest names the first line of a statement, so a written one is reported there too.
    if statement and (statement.is_whole or statement.cell or session.example.is_copied):
        own = range(statement.line, statement.line + statement.source.count("\n") + 1)
        frames = problem.error["frames"] if problem.error else []
        lines = [frame["line"] for frame in frames if frame["block"] == 0]
        # A thread's exception has no frame in the statement that started it.
        usual = lines[0] if lines and session.example.is_copied else line
        line = next((number for number in lines if number in own), usual)
    return statement, line, _place_at(session, line)


def _place_at(session: Session, line: int) -> Place:
    return session.places[min(line, len(session.places) - 1)]


def _subject(session: Session, statement: Statement | None, line: int) -> str:
    """The code that failed. In a long script that is one line, so the others may change."""
    if session.example.is_copied:
        return session.subject
    lines = statement.source.split("\n") if statement else [""]
    offset = line - statement.line if statement else 0
    if statement and statement.is_whole:
        return f"{session.subject} {first_line(lines[min(offset, len(lines) - 1)])}"
    return f"{session.subject} {first_line(lines[0]) if offset < len(lines) else ''}"


def _detail(
    session: Session, problem: Problem, statement: Statement | None, place: Place
) -> str | None:
    def describe(block: int, line: int) -> str:
        if block == SETUP:
            return f"the setup setting, line {line + 1}"
        return _describe(_place_at(session, line))

    parts = [problem.detail]
    if problem.error:
        parts.append(draw_traceback(problem.error, describe))
    elif statement and (place.setting or (place.holder and not _written_lines(place))):
        # No line of a file shows the statement.
        parts.insert(
            0, f"{_describe(place)}: {'>>> ' * statement.echo}{first_line(statement.source)}"
        )
    return "\n".join(filter(None, parts)) or None


def _describe(place: Place) -> str:
    if place.holder and not _written_lines(place):
        return f"docstring of {place.holder.path}, line {place.offset + 1}"
    return place.setting or str(place.origin or place.location)


def _written_lines(place: Place) -> tuple[int, ...]:
    """The file's line for each line of the place's docstring. None if it is made at run time."""
    origin = place.holder.origins.of(place.holder.docstring) if place.holder else None
    return origin.lines if origin else ()


def _has_escaped_newline(session: Session, place: Place) -> bool:
    """Whether two lines of the place's block stand on one line of the file."""
    if not (written := _written_lines(place)):
        return False
    own = (p.numbers for p in session.pieces if p.holder is place.holder)
    numbers = next(numbers for numbers in own if place.offset in numbers)
    lines = written[numbers[0] : numbers[-1] + 1]
    return len(set(lines)) < len(lines)


def _borrowed_names(session: Session, outcome: Outcome) -> Iterator[Finding]:
    """Only a copied example borrows. A reader sees it alone, and may paste it."""
    name, module = _name_of(session), session.example.module
    givers = {"an earlier block": outcome.from_blocks, module: outcome.from_module}
    taken = [f"{', '.join(names)} from {giver}" for giver, names in givers.items() if names]
    if pasted := outcome.as_script:
        statement, _, place = _blame(session, pasted)
        yield IMPLICIT_NAME.at(
            session.location,
            f"{name} passes only inside {module}; pasted into a script, it {pasted.message}",
            help="import what it needs by its full name, and show the output that a reader gets",
            origin=place.origin,
            detail=_detail(session, pasted, statement, place),
            subject=session.subject,
        )
    elif taken:
        yield IMPLICIT_NAME.at(
            session.location,
            f"{name} takes {' and '.join(taken)}",
            help="import or define them in the example: a reader who pastes it gets a NameError",
            origin=_place_at(session, session.example.first_test_line).origin,
            subject=session.subject,
        )
