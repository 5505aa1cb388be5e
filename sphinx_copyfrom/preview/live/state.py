"""What the server knows of the site, and an event that signals its changes."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from ...core.findings import Finding
from ...core.report import Report
from ..places import Places
from ..sphinx_messages import read_messages
from .messages import Badge, ReadPage, Stage

Role = Literal["build", "check"]


@dataclass
class State:
    pages: dict[str, ReadPage] = field(default_factory=dict)  # by address
    home: str = "index.html"
    progress: dict[Role, Stage] = field(default_factory=dict)  # for each busy child
    problems: dict[Role, str] = field(default_factory=dict)  # for each failed child
    badges: dict[str, Badge] = field(default_factory=dict)  # by CSS class
    findings: dict[str, list[Finding]] = field(default_factory=dict)  # by file
    last_report: Report = field(default_factory=Report)
    sphinx_findings: list[Finding] = field(default_factory=list)
    sphinx_warnings: list[str] = field(default_factory=list)  # its messages that name no file
    places: Places = field(default_factory=Places)
    assets: int = field(default_factory=time.time_ns)  # a version, raised when an asset changes
    closed: bool = False
    next_change: asyncio.Event = field(default_factory=asyncio.Event)

    def notify(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()

    def set_findings(self, files: Iterable[str], findings: Iterable[Finding]) -> None:
        self.places = Places()
        for file in files:
            self.findings.pop(file, None)
        for finding in findings:
            self.findings.setdefault(finding.path, []).append(finding)

    def set_sphinx_messages(self, texts: Iterable[str]) -> None:
        self.places = Places()
        self.sphinx_findings, self.sphinx_warnings = read_messages(texts)

    def report(self) -> Report:
        ours = (finding for findings in self.findings.values() for finding in findings)
        findings = sorted((*ours, *self.sphinx_findings), key=lambda f: (f.path, f.line))
        warnings = (*self.last_report.warnings, *self.sphinx_warnings)
        return replace(self.last_report, findings=tuple(findings), warnings=warnings)
