"""The state that is sent to browsers, and an event that signals its changes."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...core.findings import Finding
from ...core.report import Report
from ...reports.as_html import finding_row
from .messages import Page, Stage, badge_class

_MAX_LISTED = 50
Role = Literal["build", "check"]


@dataclass
class State:
    pages: dict[str, Page] = field(default_factory=dict)  # by address
    home: str = "index.html"
    progress: dict[Role, Stage] = field(default_factory=dict)  # for each busy child
    problems: dict[Role, str] = field(default_factory=dict)  # for each failed child
    badges: dict[str, dict[str, Any]] = field(default_factory=dict)
    findings: dict[str, list[Finding]] = field(default_factory=dict)  # by file
    last_report: Report = field(default_factory=Report)
    warnings: list[str] = field(default_factory=list)  # Sphinx's own
    assets: int = field(default_factory=time.time_ns)  # a version, raised when an asset changes
    closed: bool = False
    next_change: asyncio.Event = field(default_factory=asyncio.Event)

    def notify(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()

    def set_findings(self, files: Iterable[str], findings: Iterable[Finding]) -> None:
        for file in files:
            self.findings.pop(file, None)
        for finding in findings:
            self.findings.setdefault(finding.path, []).append(finding)

    def report(self) -> Report:
        findings = tuple(f for file in sorted(self.findings) for f in self.findings[file])
        warnings = (*self.last_report.warnings, *(f"Sphinx: {text}" for text in self.warnings))
        return replace(self.last_report, findings=findings, warnings=warnings)

    def view(self, address: str) -> dict[str, Any]:
        """What one page shows."""
        page, badges, others = self.pages.get(address), {}, []
        if page:
            references = page.document.references
            badges = {name: self.badges.get(name, {}) for name in map(badge_class, references)}
            places = {reference.location for reference in references}
            files = [str(page.path), *page.document.included]
            found = (finding for file in files for finding in self.findings.get(file, ()))
            others = [finding_row(f) for f in found if f.location not in places]
        every = [finding for findings in self.findings.values() for finding in findings]
        totals = Counter(finding.severity for finding in every)
        return {
            "progress": self.progress.get("build") or self.progress.get("check"),
            "problem": self.problems.get("build") or self.problems.get("check"),
            "broken": next((finding_row(f) for f in every if f.rule == "import-error"), None),
            "errors": totals["error"],
            "warnings": totals["warning"] + len(self.warnings) + len(self.last_report.warnings),
            "badges": badges,
            "findings": others[:_MAX_LISTED],
        }
