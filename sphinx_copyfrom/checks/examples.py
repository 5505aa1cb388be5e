"""Does a reference's example work?"""

import builtins
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ..core.findings import Finding, Repair, Rule
from ..core.location import Location
from ..core.report import CheckedReference
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.judging import Outcome, Problem
from ..examples.lines import has_prompts
from ..examples.statements import Program, parse, parse_as_doctest, parse_with_comments
from ..library.origins import Origin, Origins
from ..sources.document import CodeBlock, Reference
from ..worker.protocol import SETUP
from .base import Check, Context
from .references import ResolvedReference, docstring_questions, report_entry, resolve
from .targets import unavailable
from .tracebacks import cause_of, draw_traceback

EXAMPLE_FAILED = Rule(
    name="example-failed",
    summary="The example raised, did not compile, or left early.",
    bad=">>> int('x')",
    good=">>> int('7')",
    file="docstring",
)
EXAMPLE_MISMATCH = Rule(
    name="example-mismatch",
    summary="The example's output is not what the docstring shows.",
    bad=">>> 1 + 1\n3",
    good=">>> 1 + 1\n2",
    file="docstring",
)
EXAMPLE_TIMEOUT = Rule(
    name="example-timeout",
    summary="The example ran past its time limit.",
    bad=">>> import time; time.sleep(2)  # doctest: +TIMEOUT(1)",
    good=">>> import time; time.sleep(2)  # doctest: +TIMEOUT(60)",
    file="docstring",
)
EXAMPLE_CRASHED = Rule(
    name="example-crashed",
    summary="The example's process died.",
    bad=">>> import os; os.abort()",
    good=">>> import os",
    file="docstring",
)
IMPLICIT_NAME = Rule(
    name="implicit-name",
    severity="note",
    summary="The example takes a name from an earlier block or from its module, "
    "or passes only inside that module.",
    bad=">>> scale(3)",
    good=">>> from lib import scale\n>>> scale(3)",
    file="docstring",
)
FORGIVEN_DIFFERENCE = Rule(
    name="forgiven-difference",
    severity="note",
    summary="The example differs from what is written, in a way that your old tool let pass. "
    "Here `doctest-flags` holds `IGNORE_EXCEPTION_DETAIL`.",
    bad=">>> raise KeyError('a')\nTraceback (most recent call last):\nKeyError: 'b'",
    good=">>> raise KeyError('a')\nTraceback (most recent call last):\nKeyError: 'a'",
    file="docstring",
)
FLAKY_EXAMPLE = Rule(
    name="flaky-example",
    severity="warning",
    summary="The same example both passed and failed, with nothing changed.",
    bad=">>> import random\n>>> random.random() < 0.5\nTrue",
    good=">>> import random; random.seed(1)\n>>> random.random() < 0.5\nTrue",
    file="docstring",
)
FAILURES = {r.name: r for r in (EXAMPLE_FAILED, EXAMPLE_MISMATCH, EXAMPLE_TIMEOUT, EXAMPLE_CRASHED)}


def _examples(reference: Reference, context: Context) -> list[Example]:
    resolved = context.once(resolve, reference)
    return [] if isinstance(resolved, Finding) else [example_of(resolved, context.settings)]


def _run(reference: Reference, context: Context) -> Iterator[CheckedReference | Finding]:
    resolved, library = context.once(resolve, reference), context.library
    if isinstance(resolved, Finding):
        return
    outcome = library.outcome(*context.once(_examples, reference))
    if not isinstance(outcome, Outcome):  # the package imported before, but not this time
        failure = unavailable(reference.location, reference.target, outcome, library)
        yield report_entry(reference, failure)
        yield replace(failure, subject=reference.target)
        return
    yield with_outcome(report_entry(reference, resolved), outcome)
    yield from example_findings(resolved, outcome, library.origins)
    if outcome.is_flaky:
        yield flaky_finding(
            reference.location, f"the example of {resolved.target}", resolved.target
        )


def flaky_finding(location: Location, culprit: str, subject: str) -> Finding:
    return FLAKY_EXAMPLE.at(
        location,
        f"{culprit} has both passed and failed, with nothing changed",
        help="seed its random numbers, or write ... for output that varies; --repeat N tests it",
        subject=subject,
    )


def repair_of(problem: Problem) -> Repair | None:
    return "update" if problem.rule == EXAMPLE_MISMATCH.name else None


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


def example_of(resolved: ResolvedReference, settings: Settings) -> Example:
    parts = resolved.object_path.split(".")
    if reason := _reason_to_skip(resolved, settings):
        return Example(parts[0], resolved.docstring.module, (Program((), echo=False),), skip=reason)
    # A function named like a builtin is what its own examples mean by that name.
    shadowed = parts[-1] if hasattr(builtins, parts[-1]) and parts[-1][0] != "_" else None
    return Example(
        parts[0],
        resolved.docstring.module,
        tuple(_program(block, settings) for block in resolved.blocks),
        shadowed,
        flags=settings.doctest_flags,
        watch_prints=bool(settings.like) and (settings.strict_prompts or settings.output_comments),
        tool=settings.tool,
    )


def _program(block: CodeBlock, settings: Settings) -> Program:
    if not settings.like:
        return parse(block)
    if has_prompts(block.lines):
        return parse_as_doctest(block) if settings.strict_prompts else parse(block)
    return parse_with_comments(block) if settings.output_comments else parse(block)


def _reason_to_skip(resolved: ResolvedReference, settings: Settings) -> str | None:
    block = resolved.block
    if not block.is_python:
        return f"the block is {block.language}, not Python"
    spellings = {resolved.target, resolved.object_path, f"{resolved.object_path}:{block.name}"}
    for pattern, reason in settings.skip.items():
        if any(fnmatchcase(spelling, pattern) for spelling in spellings):
            return reason
    return None


def example_findings(
    resolved: ResolvedReference, outcome: Outcome, origins: Origins
) -> Iterator[Finding]:
    borrows = outcome.from_blocks or outcome.from_module or outcome.as_script
    if not (outcome.problem or outcome.notes or borrows):
        return
    origin = origins.of(resolved.docstring)

    def docstring_line(block: int, line: int) -> int:
        numbers = resolved.blocks[block].numbers
        return numbers[min(line, len(numbers) - 1)]

    def locate(block: int, line: int) -> Location | None:
        return origin.at(docstring_line(block, line)) if origin and block != SETUP else None

    def place(block: int, line: int) -> str:
        if block == SETUP:
            return f"the setup setting, line {line + 1}"
        if origin and origin.lines:
            return str(locate(block, line))
        return f"docstring of {resolved.object_path}, line {docstring_line(block, line) + 1}"

    if problem := outcome.problem:
        block, line, detail, hint = problem.block, problem.line, problem.detail, problem.help
        if problem.error:
            detail = "\n".join(filter(None, [detail, draw_traceback(problem.error, place)]))
            own = [frame for frame in problem.error["frames"] if frame["block"] == block]
            line = own[0]["line"] if own else line
        elif block != SETUP and not (origin and origin.lines):  # no line of a file to point at
            statement = resolved.blocks[block].lines[line].strip()
            detail = "\n".join(filter(None, [f"{place(block, line)}: {statement}", detail]))
        if origin and _has_escaped_newline(origin, resolved.block):
            hint = 'a \\n in the docstring became a line break; start it with r"""'
        culprit = f"the example of {resolved.target}"
        if block == SETUP:
            culprit, hint = f"the setup code, before {culprit},", "correct the setup setting"
        elif block < len(resolved.blocks) - 1:
            culprit = f"an earlier block, which {culprit} needs,"
        yield FAILURES[problem.rule].at(
            resolved.location,
            f"{culprit} {problem.message}",
            help=hint,
            origin=locate(block, line),
            detail=detail,
            subject=resolved.target,
            cause=cause_of(problem.error),
            repair=repair_of(problem),
        )
    for note in outcome.notes:
        yield FORGIVEN_DIFFERENCE.at(
            resolved.location,
            f"the example of {resolved.target} {note.message}",
            help=note.help,
            origin=locate(note.block, note.line),
            detail=note.detail,
            subject=resolved.target,
        )
    if pasted := outcome.as_script:
        yield IMPLICIT_NAME.at(
            resolved.location,
            f"the example of {resolved.target} passes only inside {resolved.docstring.module}; "
            f"pasted into a script, it {pasted.message}",
            help="import what it needs by its full name, and show the output that a reader gets",
            origin=locate(pasted.block, pasted.line),
            detail=draw_traceback(pasted.error, place) if pasted.error else pasted.detail,
            subject=resolved.target,
        )
        return
    givers = {
        "an earlier block": outcome.from_blocks,
        resolved.docstring.module: outcome.from_module,
    }
    taken = [f"{', '.join(names)} from {giver}" for giver, names in givers.items() if names]
    if taken:
        yield IMPLICIT_NAME.at(
            resolved.location,
            f"the example of {resolved.target} takes {' and '.join(taken)}",
            help="import or define them in the example: a reader who pastes it gets a NameError",
            origin=locate(len(resolved.blocks) - 1, 0),
            subject=resolved.target,
        )


def _has_escaped_newline(origin: Origin, block: CodeBlock) -> bool:
    """Two lines of the block on one line of the file."""
    lines = origin.lines[block.numbers[0] : block.numbers[-1] + 1]
    return len(set(lines)) < len(lines)


CHECK = Check[Reference](
    name="examples",
    rules=(*FAILURES.values(), IMPLICIT_NAME, FORGIVEN_DIFFERENCE, FLAKY_EXAMPLE),
    switches=("run",),
    parts=lambda document, _: [reference for reference in document.references if reference.run],
    questions=docstring_questions,
    examples=lambda reference, context: context.once(_examples, reference),
    run=_run,
    needs_whole_page=False,
)
