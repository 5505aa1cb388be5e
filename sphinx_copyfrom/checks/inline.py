"""Do the `>>>` blocks written in a page work, one after another?"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..examples.blocks import Block
from ..examples.directives import Options
from ..examples.example import Example
from ..examples.judging import Outcome, Problem
from ..examples.statements import parse
from ..model import Finding, InlineBlock, Location
from ..wording import first_line
from ..worker.script import SETUP
from .tracebacks import draw_traceback

INLINE = "<inline>"  # the target under which a page's own blocks are reported
_BETWEEN_BLOCKS = ">>> # doctest: -SKIP -REQUIRES -TOLERANCE"


class PageExample:
    """A page's blocks as one example, so that they share their names."""

    def __init__(self, blocks: Sequence[InlineBlock], packages: Collection[str]) -> None:
        lines: list[str] = []
        self.places: list[Location] = []
        for block in blocks:
            own = [*textwrap.dedent(block.text).split("\n"), _BETWEEN_BLOCKS]
            lines += [line.rstrip() for line in own]
            self.places += [Location(block.path, block.line + offset) for offset in range(len(own))]
        self.code = "\n\n".join(block.text for block in blocks)
        imported = re.findall(r">>> (?:import|from) (\w+)", self.code)
        package = next((name for name in imported if name in packages), "builtins")
        program = parse(Block(tuple(lines), tuple(range(len(lines))), 0))
        self.example = Example(package, "builtins", (program,))

    def go_past(self, problem: Problem) -> bool:
        """Change the example so that this problem does not hide later ones, if that can be done."""
        program = self.example.program
        if problem.block == SETUP or program.fault:
            return False
        statements = []
        for statement in program.statements:
            if statement.line != problem.line:
                statements.append(statement)
            elif problem.rule == "example-mismatch":
                statements.append(replace(statement, comparing=Options(skip="reported")))
        self.example = replace(
            self.example, programs=(replace(program, statements=tuple(statements)),)
        )
        return self.example.program != program

    def findings(self, outcome: Outcome) -> list[Finding]:
        problem = outcome.problem
        if problem is None:
            return []

        def place(block: int, line: int) -> str:
            return (
                f"the setup setting, line {line + 1}" if block == SETUP else str(self.places[line])
            )

        is_setup = problem.block == SETUP
        where = self.places[0 if is_setup else problem.line]
        detail = problem.detail and problem.detail.replace("--- docstring", "--- page", 1)
        culprit = "the setup code" if is_setup else "this example"
        statements = {s.line: s.source for s in self.example.program.statements}
        return [
            Finding(
                rule=problem.rule,
                path=where.path,
                line=where.line,
                message=f"{culprit} {problem.message}".replace("its docstring", "the page"),
                help=problem.help.replace("docstring", "page"),
                detail=draw_traceback(problem.error, place) if problem.error else detail,
                subject=f"{INLINE} {first_line(statements.get(problem.line, ''))}",
            )
        ]
