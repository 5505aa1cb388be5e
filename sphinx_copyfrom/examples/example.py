"""An example as a job for the worker."""

from dataclasses import dataclass
from typing import Literal

from ..worker.protocol import BlockSpec, RunExample, StatementSpec
from .exceptions import expected_error
from .statements import Program, Statement


@dataclass(frozen=True)
class Example:
    """All that decides how an example runs, so equal examples need run only once.

    `programs` are the docstring's Python blocks up to the example's own, which is last.
    """

    package: str
    module: str
    programs: tuple[Program, ...]
    shadowed_builtin: str | None = None
    skip: str | None = None
    written_in: Literal["docstring", "page"] = "docstring"

    @property
    def program(self) -> Program:
        return self.programs[-1]

    def work(self, setup: str, observe: bool) -> RunExample:
        statements = [s for program in self.programs for s in program.statements]
        conditions = {c for s in statements for c in s.options.requires + s.comparing.requires}
        return RunExample(
            kind="run",
            module=self.module,
            shadowed_builtin=self.shadowed_builtin,
            setup=setup,
            conditions=sorted(conditions),
            blocks=[
                BlockSpec(echo=program.echo, statements=list(map(_spec, program.statements)))
                for program in self.programs
            ],
            observe=observe,
        )


def _spec(statement: Statement) -> StatementSpec:
    return {
        "line": statement.line,
        "source": statement.source,
        "skip": statement.options.skip is not None,
        "requires": list(statement.options.requires),
        "may_raise": expected_error(statement.expected) is not None,
    }
