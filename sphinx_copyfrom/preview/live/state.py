"""All that browsers are told, and the means to wait for it to change."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from ...model import Finding, Report
from ...pages.content import PageContent
from ...reports.as_html import finding_row
from .hooks import hook

_MOST_LISTED = 50


@dataclass
class State:
    """`progress` and `problems` are each child's. `pages` are the scribe's, by address."""

    pages: dict[str, dict[str, Any]] = field(default_factory=dict)
    home: str = "index.html"
    progress: dict[str, tuple[str, int, int]] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    badges: dict[str, dict[str, Any]] = field(default_factory=dict)
    findings: dict[str, list[Finding]] = field(default_factory=dict)  # by file
    last_report: Report = field(default_factory=Report)
    warnings: list[str] = field(default_factory=list)  # Sphinx's own
    assets: int = field(default_factory=time.time_ns)  # goes up when one changes
    closed: bool = False
    _news: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def news(self) -> asyncio.Event:
        """Is set at the next change."""
        return self._news

    def announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def set_findings(self, files: list[str], findings: list[Finding]) -> None:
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
            content = PageContent.from_json(page["content"])
            for reference in content.references:
                badges[hook(reference)] = self.badges.get(hook(reference), {})
            places = {(reference.path, reference.line) for reference in content.references}
            files = [page["path"], *content.included]
            found = (finding for file in files for finding in self.findings.get(file, ()))
            others = [finding_row(f) for f in found if (f.path, f.line) not in places]
        every = [finding for findings in self.findings.values() for finding in findings]
        totals = Counter(finding.severity for finding in every)
        return {
            "progress": self.progress.get("scribe") or self.progress.get("inspector"),
            "problem": self.problems.get("scribe") or self.problems.get("inspector"),
            "broken": next((finding_row(f) for f in every if f.rule == "import-error"), None),
            "errors": totals["error"],
            "warnings": totals["warning"] + len(self.warnings) + len(self.last_report.warnings),
            "badges": badges,
            "findings": others[:_MOST_LISTED],
        }
