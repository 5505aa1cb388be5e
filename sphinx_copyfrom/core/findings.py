"""Findings, the fixes that they carry, and the rules that they break."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from ..worker.protocol import Error
from . import limits
from .location import Location

Severity = Literal["error", "warning", "note"]
Repair = Literal["fix", "unsafe", "update"]  # the command that may mend a finding


class Refusal(Exception):
    """An edit cannot be made safely. The message tells the user why."""


@dataclass(frozen=True)
class Replacement:
    """`old` is the text at `location`, with line feeds for its line ends."""

    location: Location
    old: str
    new: str


@dataclass(frozen=True)
class Fix:
    """Edits of one file that mend a finding together. `copyfrom fix` proves them first."""

    summary: str
    edits: tuple[Replacement, ...]
    doubt: str | None = None  # why it is only a guess
    in_code: bool = False  # whether it may change a code block
    also_mends: tuple[str, ...] = ()  # the rules of other findings at the same location
    new_target: str | None = None  # of a reference that it writes, which must then resolve

    @property
    def is_certain(self) -> bool:
        return self.doubt is None


@dataclass(frozen=True)
class Failure:
    """How an example failed. `init` tells by this whether it is wrong, or only cannot run here."""

    # Under `skip`, these keep its statement from running, and the later ones that fail as it does.
    skip_keys: tuple[str, ...]
    error: Error | None
    is_plain: bool  # a script that runs only because it is whole
    is_under_pytest: bool
    is_cell: bool  # of a notebook, a gallery or a directive that a build runs
    is_old: bool  # it tells of an old version, as in a changelog
    is_sequel: bool  # it uses variables that code which failed, or did not run, uses too


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One problem in a page. `message`, `help` and `detail` are for people: no code reads them."""

    rule: str
    severity: Severity = "error"
    path: str
    line: int
    column: int = 0
    end_line: int = 0
    end_column: int = 0
    message: str
    suggestion: str | None = None  # the name, target or signature that was probably meant
    help: str | None = None
    origin: Location | None = None  # where its cause lies in the library
    detail: str | None = None
    # What it is about, such as a target. Baselines store it, so it is never a sentence.
    subject: str
    cell: int | None = None  # in a notebook; the cell, its lines and its columns count from 1
    cell_line: int | None = None
    cell_column: int | None = None
    cause: str | None = field(default=None, compare=False)  # the same if one repair may mend both
    repair: Repair | None = field(default=None, compare=False)
    fixes: tuple[Fix, ...] = field(default=(), compare=False)  # alternatives, the best first
    why_no_fix: str | None = field(default=None, compare=False)
    # The first line of the statement that holds `origin`, where a docstring's own run reports it.
    statement: Location | None = field(default=None, compare=False)
    failure: Failure | None = field(default=None, compare=False)  # if a statement failed
    error: Error | None = field(default=None, compare=False)  # what its example raised

    def __post_init__(self) -> None:
        for name in ("message", "suggestion", "help", "subject", "detail"):
            most = limits.DETAIL_CHARACTERS if name == "detail" else limits.MESSAGE_CHARACTERS
            if len(text := getattr(self, name) or "") > most:  # a traceback's end matters too
                object.__setattr__(self, name, f"{text[: most // 2]} [...] {text[7 - most // 2 :]}")

    @property
    def location(self) -> Location:
        return Location(self.path, self.line, self.column, self.end_line, self.end_column)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


@dataclass(frozen=True, kw_only=True)
class Rule:
    """`bad` breaks the rule and `good` does not. `explain` shows both, and a test runs both."""

    name: str
    severity: Severity = "error"
    summary: str
    bad: str
    good: str
    file: str = "page"  # what the snippets are parts of

    @property
    def snippets(self) -> dict[str, str]:
        """By caption."""
        place = "the conf.py of UTF-8 pages" if self.file == "conf.py" else f"a {self.file}"
        return {f"Bad, in {place}:": self.bad, "Good:": self.good}

    def at(
        self,
        location: Location,
        message: str,
        *,
        subject: str,
        help: str | None = None,
        suggestion: str | None = None,
        origin: Location | None = None,
        detail: str | None = None,
        cause: str | None = None,
        repair: Repair | None = None,
    ) -> Finding:
        return Finding(
            rule=self.name,
            severity=self.severity,
            **vars(location),
            message=message,
            help=help,
            suggestion=suggestion,
            origin=origin,
            detail=detail,
            subject=subject,
            cause=cause,
            repair=repair,
        )
