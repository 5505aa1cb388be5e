"""The result of a check."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from .findings import Finding

Verdict = Literal["passed", "failed", "timeout", "crashed", "skipped"]


@dataclass(frozen=True, kw_only=True)
class CheckedReference:
    """A reference, or the blocks of a page or a docstring, with the code and how it ran."""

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
    kind: Literal["reference", "page", "docstring"] = "reference"


@dataclass(frozen=True, kw_only=True)
class NotRun:
    """How many Python blocks were not run for one reason, and the setting that would run them."""

    reason: str
    setting: str | None
    count: int


@dataclass(frozen=True, kw_only=True)
class PromisedDtype:
    """One dtype that the description of one parameter lists, and what became of it."""

    path: str
    line: int
    target: str
    parameter: str
    dtype: str
    status: Literal["works", "refused", "imprecise", "exempt", "unverifiable"]
    reason: str | None = None
    exemption: str | None = None  # its key in `skip-dtypes`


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
    not_run: tuple[NotRun, ...] = ()
    uses_checked: int = 0  # names and calls in text that does not run
    uses_unverifiable: int = 0
    dtypes: tuple[PromisedDtype, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)


def summed(counts: Iterable[NotRun]) -> tuple[NotRun, ...]:
    totals: Counter[tuple[str, str | None]] = Counter()
    for item in counts:
        totals[item.reason, item.setting] += item.count
    return tuple(NotRun(reason=r, setting=s, count=n) for (r, s), n in totals.most_common())
