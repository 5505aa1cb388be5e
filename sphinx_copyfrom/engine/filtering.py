"""Decide which findings are reported, and how severely."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from ..checks.registry import RULES
from ..checks.suppressions import suppression_problem
from ..core.findings import Finding, Severity
from ..core.location import Location
from ..core.settings.schema import Settings
from ..sources.document import Document, Suppression


class FindingFilter:
    """Applies the `severity` setting and the pages' comments. The baseline comes after."""

    def __init__(self, settings: Settings, documents: Iterable[Document]) -> None:
        self._severity = settings.severity
        self._comments: dict[str, list[Suppression]] = defaultdict(list)
        for comment in (comment for document in documents for comment in document.suppressions):
            if not suppression_problem(comment, RULES):
                self._comments[comment.location.path].append(comment)

    def extend(self, comments: Iterable[Suppression], lines: Location) -> None:
        """Let comments cover these lines too, as one above an autodoc directive does."""
        self._comments[lines.path] += (
            replace(comment, first=lines.line, last=max(lines.line, lines.end_line))
            for comment in comments
            if not suppression_problem(comment, RULES)
        )

    def rated(self, findings: Iterable[Finding]) -> list[Finding]:
        """Each once, in the order of the pages, with its severity. Rules that are off are gone."""
        return [
            replace(finding, severity=cast(Severity, severity))
            for finding in sorted(dict.fromkeys(findings), key=lambda f: (f.path, f.line))
            if (severity := self._severity.get(finding.rule, finding.severity)) != "off"
        ]

    def is_suppressed(self, finding: Finding) -> bool:
        return any(
            finding.rule in comment.rules and comment.first <= finding.line <= comment.last
            for comment in self._comments.get(finding.path, ())
        )

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in self.rated(findings) if not self.is_suppressed(finding)]
