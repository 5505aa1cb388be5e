"""The result of a check."""

from dataclasses import dataclass
from typing import Literal

from .findings import Finding

Verdict = Literal["passed", "failed", "timeout", "crashed", "skipped"]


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
