"""The values that pass from one stage of a check to the next."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from . import limits

Severity = Literal["error", "warning", "note"]
Progress = Callable[[str, int, int], object]  # the stage, how much is done, and of how much
Verdict = Literal["passed", "failed", "timeout", "crashed", "skipped"]


class CheckError(ValueError):
    """The check could not be made. The message says what to change."""


@dataclass(frozen=True, order=True)
class Location:
    """A line of a file, counted from 1. With no file, it is a dotted name and line 0."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{display_path(self.path)}:{self.line}" if self.line else self.path


@dataclass(frozen=True, order=True)
class Reference:
    """A page's request for an example."""

    path: str
    line: int
    object_path: str
    name: str = ""
    run: bool = True
    script: bool = False

    @property
    def target(self) -> str:
        return f"{self.object_path}:{self.name}" if self.name else self.object_path


class Item(NamedTuple):
    """A name in a list or a table. Line 0 is a mere mention; `denied` says that it is absent."""

    name: str
    line: int
    denied: bool = False


@dataclass(frozen=True)
class Claim:
    """Something that a page says about an object.

    `form` is a directive's name, or "title", "fence", "list", "table" or "code". `names` are the
    paths that it may mean, likeliest first. `text` is a signature from its bracket on, a column's
    header, or a block of code. It is a claim only if `owner`, where there is one, is a class. A
    `whole` list or fence sets out to name every parameter. An "auto" one is a directive of
    autodoc, and is not checked.
    """

    form: str
    path: str
    line: int
    names: tuple[str, ...]
    text: str = ""
    owner: str = ""
    items: tuple[Item, ...] = ()
    whole: bool = False

    @property
    def names_an_object(self) -> bool:
        return self.form not in ("code", "list", "table")


@dataclass(frozen=True)
class InlineBlock:
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Suppression:
    path: str
    first: int
    last: int
    rules: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One problem, at a page's line. `origin` is where its cause lies in the library.

    A baseline knows it by `subject`, which stands in for a message that may vary.
    """

    rule: str
    severity: Severity = "error"
    path: str
    line: int
    message: str
    suggestion: str | None = None
    help: str | None = None
    origin: Location | None = None
    detail: str | None = None
    subject: str | None = None

    def __post_init__(self) -> None:
        for name in ("message", "suggestion", "help", "subject", "detail"):
            most = limits.DETAIL_CHARACTERS if name == "detail" else limits.MESSAGE_CHARACTERS
            if len(text := getattr(self, name) or "") > most:  # a traceback's end matters too
                object.__setattr__(self, name, f"{text[: most // 2]} [...] {text[7 - most // 2 :]}")


@dataclass(frozen=True, kw_only=True)
class CheckedReference:
    """A reference, with the code that it shows and how that ran."""

    path: str
    line: int
    target: str
    status: str
    code: str | None = None
    language: str | None = None
    verdict: Verdict | None = None
    reason: str | None = None
    cached: bool | None = None
    seconds: float | None = None
    statements_run: int | None = None
    statements_skipped: int | None = None


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a check. `warnings` concern the run as a whole."""

    references: tuple[CheckedReference, ...] = ()
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    claims_checked: int = 0
    claims_unverifiable: int = 0
    suppressed: int = 0
    baselined: int = 0

    @property
    def ok(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


def display_path(path: str | os.PathLike[str]) -> str:
    """Relative to the working folder where it lies inside it, and else as it is."""
    return os.fspath(path).removeprefix(os.path.join(os.getcwd(), ""))
