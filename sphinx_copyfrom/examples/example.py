"""An example as a job for the worker."""

import re
from dataclasses import dataclass
from typing import Literal

from ..core.settings.schema import Settings
from ..worker.protocol import RunExample, StatementSpec
from .directives import Options
from .exceptions import expected_error
from .statements import Program, Statement

_PREPARES = re.compile(
    r"environ|putenv|unsetenv|sys\.(argv|modules|path)|chdir|patch|open\(|write_"
)
_EXPLAINED = re.compile(r"\bassert ")  # pytest adds the expression to a failed assert's message
_DOCTEST_FILE = re.compile(r"<doctest [^<>\n]*\[\d+\]>")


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
    flags: tuple[str, ...] = ()  # the project's, which a statement's own override
    name: str = "__main__"
    prompt_name: str = ""
    with_module_names: bool = False  # whether it starts with all the names of `module`
    is_session: bool = False  # many blocks, which go on after a failure
    watch_prints: bool = False
    tool: str | None = None  # the one whose matching is used in place of ours
    skipifs: tuple[str, ...] = ()  # Sphinx's conditions, which are decided before anything runs
    around_skipifs: tuple[str, str] = ("", "")  # the code that runs before and after each

    @property
    def program(self) -> Program:
        return self.programs[-1]

    @property
    def prepares_its_import(self) -> bool:
        """Whether it changes what the package would find, before it imports the package."""
        code = "\n".join(s.source for s in self.program.statements if not s.options.skip)
        before, *after = re.split(rf"\b(?:import(?:.*,)?|from) +{re.escape(self.package)}\b", code)
        return bool(after and _PREPARES.search(before)) and not self.with_module_names

    def work(self, settings: Settings, observe: bool) -> RunExample:
        statements = [s for program in self.programs for s in program.statements]
        conditions = {c for s in statements for c in s.options.requires + s.comparing.requires}
        return RunExample(
            kind="run",
            module=self.module,
            shadowed_builtin=self.shadowed_builtin,
            setup=_spec(Statement(0, settings.setup, Options(), role="setup"), echo=False),
            conditions=sorted(conditions),
            skipifs=list(self.skipifs),
            around_skipifs=list(self.around_skipifs),
            blocks=[
                [_spec(s, program.echo) for s in program.statements] for program in self.programs
            ],
            name=self.name,
            prompt_name=self.prompt_name,
            with_module_names=self.with_module_names,
            keep_going=self.is_session,
            watch_prints=self.watch_prints,
            cwd=settings.working_dir,
            observe=observe,
        )


def _spec(statement: Statement, echo: bool) -> StatementSpec:
    # doctest makes each statement a file of its own, which shows in warnings and logged tracebacks.
    shown_file = _DOCTEST_FILE.search(statement.expected or "")
    may_raise = expected_error(statement.expected) is not None
    return {
        "line": statement.line,
        "source": statement.source,
        "skip": statement.options.skip is not None,
        "requires": list(statement.options.requires),
        "may_raise": may_raise,
        "echo": echo and not statement.is_whole,
        "is_whole": statement.is_whole,
        "skip_if": statement.skip_if,
        "is_single": statement.is_single,
        "skip_reach": statement.skip_reach,
        "refused_host": statement.refused_host,
        "is_setup": statement.role == "setup",
        "explain_asserts": any(_EXPLAINED.search(comment.text) for comment in statement.comments),
        "filename": shown_file[0] if shown_file and not may_raise else "",
    }
