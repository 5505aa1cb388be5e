"""What the server knows of the site, and an event that signals its changes."""

import asyncio
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from ...core.findings import Finding
from ...core.report import Report
from ..places.files import Files
from ..sphinx_messages import read_messages, with_messages
from .messages import Badge, ReadPage, Stage

Role = Literal["build", "check"]
_real = lru_cache(maxsize=50_000)(os.path.realpath)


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
    files: Files = field(default_factory=Files)
    saved_at: dict[str, int] = field(default_factory=dict)  # the last serial, by real path
    assets: int = field(default_factory=time.time_ns)  # a version, raised when an asset changes
    closed: bool = False
    next_change: asyncio.Event = field(default_factory=asyncio.Event)

    def notify(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()

    def note_saves(self, paths: Iterable[str], serial: int) -> None:
        """The findings of these files name old lines, where other text may now stand."""
        self.files = Files()
        self.saved_at |= dict.fromkeys(paths, serial)
        self.findings = {f: own for f, own in self.findings.items() if self._holds(f, serial - 1)}
        self.sphinx_findings = [f for f in self.sphinx_findings if self._holds(f.path, serial - 1)]

    def _holds(self, file: str, serial: int) -> bool:
        """Whether a file is still as it was after that save."""
        return self.saved_at.get(_real(file), 0) <= serial

    def set_findings(self, serial: int, files: Iterable[str], findings: Iterable[Finding]) -> None:
        for file in files:
            self.findings.pop(file, None)
        for finding in findings:
            if self._holds(finding.path, serial):
                self.findings.setdefault(finding.path, []).append(finding)

    def set_sphinx_messages(self, serial: int, texts: Iterable[str]) -> None:
        findings, self.sphinx_warnings = read_messages(texts)
        self.sphinx_findings = [f for f in findings if self._holds(f.path, serial)]

    def report(self) -> Report:
        ours = [finding for findings in self.findings.values() for finding in findings]
        findings = with_messages(ours, self.sphinx_findings)
        warnings = (*self.last_report.warnings, *self.sphinx_warnings)
        return replace(self.last_report, findings=tuple(findings), warnings=warnings)
