"""An example as a job for the worker."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..core.settings.schema import Settings
from ..worker.protocol import PytestItem, RunExample, StatementSpec
from .directives import Options
from .exceptions import expected_error
from .problems import Problem
from .statements import Statement

WITH_OWN_CHECKER = ("doctestplus", "scipy-doctest")  # the worker calls it, if it is installed
_PREPARES = re.compile(
    r"environ|putenv|unsetenv|sys\.(argv|modules|path)|chdir|patch|open\(|write_"
)
_EXPLAINED = re.compile(r"\bassert ")  # pytest adds the expression to a failed assert's message
_DOCTEST_FILE = re.compile(r"<doctest [^<>\n]*\[\d+\]>")


class Item(NamedTuple):
    """The fields of `protocol.PytestItem`."""

    file: str
    test_file: str | None
    docstring: str
    line: int


@dataclass(frozen=True)
class Example:
    """All that decides how an example runs, so equal examples need run only once."""

    package: str
    module: str
    statements: tuple[Statement, ...] = ()
    faults: tuple[Problem, ...] = ()  # of blocks that could not be read, and are left out
    first_test_line: int = 0
    timeout: float | None = None
    solo: bool = False
    shadowed_builtin: str | None = None
    skip: str | None = None
    written_in: Literal["docstring", "page"] = "docstring"
    flags: tuple[str, ...] = ()  # the project's, which a statement's own override
    name: str = "__main__"
    prompt_name: str = ""
    with_module_names: bool = False  # whether it starts with all the names of `module`
    is_copied: bool = False  # if so it may borrow names, and ends at its first failure
    watch_prints: bool = False
    tool: str | None = None  # the one whose matching is used in place of ours
    skipifs: tuple[str, ...] = ()  # Sphinx's conditions, which are decided before anything runs
    around_skipifs: tuple[str, ...] = ("", "")  # the code that runs before and after each
    path: str = ""  # the dotted name of its docstring, if its tool may skip it by that
    item: Item | None = None  # the test that pytest makes of it
    is_notebook: bool = False  # or a gallery script, or directives that a build runs
    folder: str | None = None  # from the docs folder, the one in a copy of which it starts

    @property
    def tests(self) -> list[Statement]:
        return [statement for statement in self.statements if statement.role == "test"]

    @property
    def prepares_its_import(self) -> bool:
        """Whether it changes what the package would find, before it imports the package."""
        code = "\n".join(
            s.source for s in self.statements if not s.options.skip and s.role != "earlier"
        )
        before, *after = re.split(rf"\b(?:import(?:.*,)?|from) +{re.escape(self.package)}\b", code)
        return bool(after and _PREPARES.search(before)) and not (
            self.with_module_names or self.item
        )

    def statement_at(self, line: int) -> Statement | None:
        at = bisect_right(self.statements, line, key=lambda statement: statement.line)
        return self.statements[at - 1] if at else None

    def flags_of(self, statement: Statement) -> list[str]:
        """The names of those that are on."""
        flags = {f[1:]: f for f in (*(f"+{n}" for n in self.flags), *statement.comparing.flags)}
        return [name for name, flag in flags.items() if flag[0] == "+"]

    def work(self, settings: Settings, observe: bool) -> RunExample:
        conditions = {c for s in self.statements for c in s.options.requires + s.comparing.requires}
        # A notebook must import what it uses, so it sees what `setup` does, but not its names.
        setup = settings.setup
        setup = (
            f"exec({setup!r}, {{'__name__': '__main__'}})" if setup and self.is_notebook else setup
        )
        return RunExample(
            kind="run",
            module=self.module,
            shadowed_builtin=self.shadowed_builtin,
            setup=_spec(Statement(0, setup, Options(), role="setup", echo=False), self),
            conditions=sorted(conditions),
            skipifs=list(self.skipifs),
            around_skipifs=list(self.around_skipifs),
            statements=[_spec(statement, self) for statement in self.statements],
            name=self.name,
            prompt_name=self.prompt_name,
            with_module_names=self.with_module_names,
            keep_going=not self.is_copied,
            watch_prints=self.watch_prints,
            cwd=settings.working_dir,
            observe=observe,
            tool=self.tool or "",
            path=self.path,
            item=PytestItem(**self.item._asdict()) if self.item else None,  # type: ignore[typeddict-item]
        )


def _spec(statement: Statement, example: Example) -> StatementSpec:
    flags, has_checker = example.flags_of(statement), example.tool in WITH_OWN_CHECKER
    shows, ignores = "SHOW_WARNINGS" in flags, "IGNORE_WARNINGS" in flags
    # doctest makes each statement a file of its own, which shows in warnings and logged tracebacks.
    shown_file = _DOCTEST_FILE.search(statement.expected or "")
    may_raise = expected_error(statement.expected) is not None
    return {
        "line": statement.line,
        "source": statement.source,
        "skip": statement.options.skip is not None,
        "requires": list(statement.options.requires),
        "may_raise": may_raise or bool(statement.may_fail),
        "echo": statement.echo,
        "block": statement.block,
        "is_whole": statement.is_whole,
        "skip_if": statement.skip_if,
        "is_single": statement.is_single,
        "skip_reach": statement.skip_reach,
        "refused_host": statement.refused_host,
        "may_serve": statement.is_plain,
        "shown_values": [remark.first for remark in statement.remarks if remark.is_value],
        "warnings": "ignore" if ignores else "show" if shows else "",
        "expected": statement.expected if has_checker else None,
        "flags": flags if has_checker else [],
        "role": statement.role,
        "explain_asserts": any(_EXPLAINED.search(comment.text) for comment in statement.comments),
        "filename": shown_file[0] if shown_file and not may_raise else "",
        "cell": statement.cell,
    }
