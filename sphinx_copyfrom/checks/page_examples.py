"""Do the `>>>` blocks written in a page work, one after another?"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..core.findings import Finding
from ..core.location import Location
from ..core.report import CheckedReference
from ..core.wording import first_line
from ..examples.directives import Options
from ..examples.example import Example
from ..examples.judging import Outcome, Problem
from ..examples.statements import parse
from ..sources.document import CodeBlock, Document
from ..worker.protocol import SETUP
from .base import Check, Context
from .examples import EXAMPLE_MISMATCH, FAILURES, with_outcome
from .targets import IMPORT_ERROR, MISSING_TARGET, unavailable
from .tracebacks import draw_traceback

_TARGET = "<inline>"  # what reports and baselines call a page's own blocks
_BETWEEN_BLOCKS = ">>> # doctest: -SKIP -REQUIRES -TOLERANCE"
_MOST_FAILURES = 20  # of one page; each costs a run


@dataclass(frozen=True)
class PageExample:
    """A page's blocks as one example, so that they share their names."""

    example: Example
    code: str
    places: tuple[Location, ...]  # of each line of the example

    @property
    def location(self) -> Location:
        return self.places[0]


def runnable_blocks(document: Document) -> Iterator[CodeBlock]:
    for block in document.code_blocks:
        if block.directive == "testsetup":
            yield replace(block, lines=tuple(textwrap.indent(block.text, ">>> ").split("\n")))
        elif block.is_python and any(line.lstrip().startswith(">>>") for line in block.lines):
            yield block


def _page_example(document: Document, context: Context) -> Iterator[PageExample]:
    blocks = list(runnable_blocks(document))
    lines: list[str] = []
    places: list[Location] = []
    for block in blocks:
        own, start = [*block.dedented, _BETWEEN_BLOCKS], block.location
        lines += own
        places += [Location(start.path, start.line + offset) for offset in range(len(own))]
    if blocks:
        code = "\n\n".join(block.text for block in blocks)
        imported = re.findall(r">>> (?:import|from) (\w+)", code)
        package = next((name for name in imported if name in context.packages), "builtins")
        program = parse(CodeBlock(lines=tuple(lines)))
        example = Example(package, "builtins", (program,), written_in="page")
        yield PageExample(example, code, tuple(places))


def _run(page: PageExample, context: Context) -> Iterator[CheckedReference | Finding]:
    example, library, start = page.example, context.library, page.location
    entry = CheckedReference(
        path=start.path,
        line=start.line,
        target=_TARGET,
        status="resolved",
        code=page.code,
        language="pycon",
    )
    outcome = library.outcome(example)
    if not isinstance(outcome, Outcome):
        finding = unavailable(start, example.package, outcome, library)
        yield from (replace(entry, status=finding.rule), finding)
        return
    yield with_outcome(entry, outcome)
    # All failures are needed, or one that a baseline excuses would hide the rest of the page.
    for _ in range(_MOST_FAILURES):
        if not isinstance(outcome, Outcome) or not (problem := outcome.problem):
            return
        yield _finding(page, problem)
        if (rest := _without_problem(example, problem)) == example:
            return
        example, outcome = rest, library.outcome(rest)


def _without_problem(example: Example, problem: Problem) -> Example:
    """The example, changed so that this problem does not hide later ones, if that can be done."""
    if problem.block == SETUP or example.program.fault:
        return example
    statements = []
    for statement in example.program.statements:
        if statement.line != problem.line:
            statements.append(statement)
        elif problem.rule == EXAMPLE_MISMATCH.name:
            statements.append(replace(statement, comparing=Options(skip="reported")))
    return replace(example, programs=(replace(example.program, statements=tuple(statements)),))


def _finding(page: PageExample, problem: Problem) -> Finding:
    def place(block: int, line: int) -> str:
        return f"the setup setting, line {line + 1}" if block == SETUP else str(page.places[line])

    is_setup = problem.block == SETUP
    statements = {s.line: s.source for s in page.example.program.statements}
    return FAILURES[problem.rule].at(
        page.places[0 if is_setup else problem.line],
        f"{'the setup code' if is_setup else 'this example'} {problem.message}",
        help=problem.help,
        detail=draw_traceback(problem.error, place) if problem.error else problem.detail,
        subject=f"{_TARGET} {first_line(statements.get(problem.line, ''))}",
    )


CHECK = Check[PageExample](
    name="inline",
    rules=(*FAILURES.values(), MISSING_TARGET, IMPORT_ERROR),
    switches=("run", "run_inline"),
    parts=_page_example,
    examples=lambda page, _: [page.example],
    run=_run,
    subject_prefix=_TARGET,
)
