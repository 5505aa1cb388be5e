"""An example as a job for the worker."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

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

    @property
    def program(self) -> Program:
        return self.programs[-1]

    def job(self, setup: str, timeout: float) -> dict[str, Any]:
        statements = [s for program in self.programs for s in program.statements]
        conditions = {c for s in statements for c in s.options.requires + s.comparing.requires}
        return {
            "kind": "run",
            "modules": [self.package],
            "module": self.module,
            "shadowed_builtin": self.shadowed_builtin,
            "setup": setup,
            "timeout": self.program.timeout or timeout,
            "conditions": sorted(conditions),
            "blocks": [
                {"echo": program.echo, "statements": [_spec(s) for s in program.statements]}
                for program in self.programs
            ],
        }


def _spec(statement: Statement) -> dict[str, Any]:
    return {
        "line": statement.line,
        "source": statement.source,
        "skip": statement.options.skip is not None,
        "requires": statement.options.requires,
        "may_raise": expected_error(statement.expected) is not None,
    }
