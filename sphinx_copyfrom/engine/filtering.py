"""Decide which findings are reported, and how severely."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from ..checks.registry import RULES
from ..checks.suppressions import suppression_problem
from ..core.findings import Finding, Severity
from ..core.location import Location
from ..core.settings.schema import Settings
from ..sources.document import Document, Suppression


def without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """A fault in a docstring that a page shows is reported at the page, and not a second time."""
    shown = {(f.rule, f.origin.path, f.origin.line) for f in findings if f.origin}
    shown |= {(f.rule, f.statement.path, f.statement.line) for f in findings if f.statement}
    return [f for f in findings if f.origin or (f.rule, f.path, f.line) not in shown]


class FindingFilter:
    """Applies the `severity` setting and the pages' comments. The baseline comes after."""

    def __init__(self, settings: Settings, documents: Mapping[Path, Document]) -> None:
        self._cells = {str(path): page.cells for path, page in documents.items() if page.cells}
        self._severity = settings.severity
        self._rewritten = {line for page in documents.values() for line in page.rewritten_lines}
        self._comments: dict[str, list[Suppression]] = defaultdict(list)
        self.add(comment for page in documents.values() for comment in page.suppressions)

    def add(self, comments: Iterable[Suppression]) -> None:
        for comment in comments:
            if not suppression_problem(comment, RULES):
                self._comments[comment.location.path].append(comment)

    def extend(self, comments: Iterable[Suppression], lines: Location) -> None:
        """Let comments cover these lines too, as one above an autodoc directive does."""
        last = max(lines.line, lines.end_line)
        self.add(replace(c, location=lines, first=lines.line, last=last) for c in comments)

    def rated(self, findings: Iterable[Finding]) -> list[Finding]:
        """Drop duplicates and rules that are off, sort by place, and set each severity."""
        return [
            replace(
                self._with_cell(self._without_unsafe_fixes(finding)),
                severity=cast(Severity, severity),
            )
            for finding in sorted(dict.fromkeys(findings), key=lambda f: (f.path, f.line))
            if (severity := self._severity.get(finding.rule, finding.severity)) != "off"
        ]

    def _without_unsafe_fixes(self, finding: Finding) -> Finding:
        """A line that a hook changed does not hold the text that was checked."""
        if not self._rewritten:
            return finding
        if Location(finding.path, finding.line) in self._rewritten:
            finding = replace(finding, column=0, end_line=0, end_column=0)
        places = [finding.location, *(e.location for fix in finding.fixes for e in fix.edits)]
        lines = (
            Location(at.path, n)
            for at in places
            for n in range(at.line, max(at.line, at.end_line) + 1)
        )
        if self._rewritten.isdisjoint(lines) or not (finding.fixes or finding.why_no_fix):
            return finding
        why = "conf.py or an extension changes this text; edit it, or what changes it, by hand"
        return replace(finding, fixes=(), repair=None, why_no_fix=why)

    def _with_cell(self, finding: Finding) -> Finding:
        """Nobody sees the lines of a notebook's file, so every report must name the cell."""
        cells = self._cells.get(finding.path, []) if finding.cell is None else []
        at = bisect_right(cells, finding.line, key=lambda cell: cell.first)
        for cell in cells[at - 1 : at]:
            if cell.first <= finding.line <= cell.last:
                line = finding.line - cell.first + 1
                return replace(
                    finding,
                    message=f"cell {cell.number}, line {line}: {finding.message}",
                    cell=cell.number,
                    cell_line=line,
                    cell_column=finding.column or None,
                    column=0,
                    end_line=0,
                    end_column=0,
                )
        return finding

    def is_suppressed(self, finding: Finding) -> bool:
        return any(
            finding.rule in comment.rules and comment.first <= finding.line <= comment.last
            for comment in self._comments.get(finding.path, ())
        )

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in self.rated(findings) if not self.is_suppressed(finding)]
