"""Does a reference's example work?"""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from ..examples.blocks import Block
from ..examples.example import Example
from ..examples.judging import Outcome
from ..examples.statements import Program, parse
from ..library.origins import Origin, Origins
from ..model import Finding, Location
from ..settings import Settings
from ..worker.script import SETUP
from .references import Resolved
from .tracebacks import draw_traceback


def example_of(resolved: Resolved, settings: Settings) -> Example:
    parts = resolved.reference.object_path.split(".")
    if reason := _reason_to_skip(resolved, settings):
        return Example(parts[0], resolved.found.module, (Program((), echo=False),), skip=reason)
    # A function named like a builtin is what its own examples mean by that name.
    shadowed = parts[-1] if hasattr(builtins, parts[-1]) and parts[-1][0] != "_" else None
    return Example(parts[0], resolved.found.module, tuple(map(parse, resolved.blocks)), shadowed)


def _reason_to_skip(resolved: Resolved, settings: Settings) -> str | None:
    reference, block = resolved.reference, resolved.blocks[-1]
    if not block.is_python:
        return f"the block is {block.language}, not Python"
    spellings = {reference.target, reference.object_path, f"{reference.object_path}:{block.name}"}
    for pattern, reason in settings.skip.items():
        if any(fnmatchcase(spelling, pattern) for spelling in spellings):
            return reason
    return None


def example_findings(resolved: Resolved, outcome: Outcome, origins: Origins) -> Iterator[Finding]:
    if not (outcome.problem or outcome.from_blocks or outcome.from_module):
        return
    reference, found = resolved.reference, resolved.found
    origin = origins.find(found.sources, found.docstring)
    finding = partial(Finding, path=reference.path, line=reference.line)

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
        return f"docstring of {reference.object_path}, line {docstring_line(block, line) + 1}"

    if problem := outcome.problem:
        block, line, detail, hint = problem.block, problem.line, problem.detail, problem.help
        if problem.error:
            detail = "\n".join(filter(None, [detail, draw_traceback(problem.error, place)]))
            own = [frame for frame in problem.error["frames"] if frame.get("block") == block]
            line = own[0]["line"] if own else line
        elif block != SETUP and not (origin and origin.lines):  # no line of a file to point at
            statement = resolved.blocks[block].lines[line].strip()
            detail = "\n".join(filter(None, [f"{place(block, line)}: {statement}", detail]))
        if origin and _has_escaped_newline(origin, resolved.blocks[-1]):
            hint = 'a \\n in the docstring became a line break; start it with r"""'
        subject = f"the example of {reference.target}"
        if block == SETUP:
            subject, hint = f"the setup code, before {subject},", "correct the setup setting"
        elif block < len(resolved.blocks) - 1:
            subject = f"an earlier block, which {subject} needs,"
        yield finding(
            rule=problem.rule,
            message=f"{subject} {problem.message}",
            help=hint,
            origin=locate(block, line),
            detail=detail,
        )
    lenders = {"an earlier block": outcome.from_blocks, found.module: outcome.from_module}
    loans = [f"{', '.join(names)} from {lender}" for lender, names in lenders.items() if names]
    if loans:
        yield finding(
            rule="implicit-name",
            message=f"the example of {reference.target} takes {' and '.join(loans)}",
            help="import or define them in the example: a reader who pastes it gets a NameError",
            origin=locate(len(resolved.blocks) - 1, 0),
        )


def _has_escaped_newline(origin: Origin, block: Block) -> bool:
    """Two lines of the block on one line of the file."""
    lines = origin.lines[block.numbers[0] : block.numbers[-1] + 1]
    return len(set(lines)) < len(lines)
