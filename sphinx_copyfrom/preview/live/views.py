"""Turn the server's state into what one page shows."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...core.findings import Finding, worst_first
from ...core.location import Location
from ...reports.as_html import Row, finding_row
from ...sources.document import Reference
from ..places import PageIndex, anchor
from .messages import Badge, ReadPage, badge_class
from .state import State

_MOST_MARKED = 300


class Views:
    def __init__(self, state: State, editor: str) -> None:
        self._state, self._editor = state, editor

    def page(self, address: str) -> dict[str, Any]:
        state, report = self._state, self._state.report()
        page, badges, marked = state.pages.get(address), {}, []
        if page:
            references: dict[str, list[Reference]] = {}
            for reference in page.document.references:
                references.setdefault(badge_class(reference), []).append(reference)
            badges = {name: self._badge(name, own) for name, own in references.items()}
            on_badges = {reference.location for reference in page.document.references}
            files = set(_files(page))
            own = (f for f in report.findings if f.path in files and f.location not in on_badges)
            marked = [
                state.places.row(f) | self._editor_links(f) for f in worst_first(own)[:_MOST_MARKED]
            ]
        totals = Counter(finding.severity for finding in report.findings)
        broken = (self._row(f) for f in report.findings if f.rule == "import-error")
        return {
            "progress": state.progress.get("build") or state.progress.get("check"),
            "problem": state.problems.get("build") or state.problems.get("check"),
            "broken": next(broken, None),
            "errors": totals["error"],
            "warnings": totals["warning"] + len(report.warnings),
            "badges": badges,
            "findings": marked,
        }

    def linked_rows(self) -> Callable[[Finding], Row]:
        """For the findings page: each row links to where its finding stands."""
        index = PageIndex(self._state.places)
        for address, page in sorted(self._state.pages.items()):
            index.add(address, _files(page), page.objects)

        def row_of(finding: Finding) -> Row:
            row, address = self._row(finding), index.address_of(finding)
            return row | {"link": address and f"/{quote(address)}{anchor(row)}"}

        return row_of

    def _badge(self, name: str, references: Sequence[Reference]) -> dict[str, Any]:
        """All references to one target share a badge, but each has findings at its own line."""
        badge = self._state.badges.get(name, Badge())
        return {
            "target": references[0].target,
            "state": badge.state,
            "reason": badge.reason,
            "origin": badge.origin and str(badge.origin),
            "editor": self._editor_link(badge.origin),
            "findings": [
                [self._row(replace(f, **vars(reference.location))) for f in badge.findings]
                for reference in references
            ],
        }

    def _row(self, finding: Finding) -> Row:
        return finding_row(finding) | self._editor_links(finding)

    def _editor_links(self, finding: Finding) -> Row:
        return {
            "editor": self._editor_link(finding.location),
            "origin_editor": self._editor_link(finding.origin),
        }

    def _editor_link(self, location: Location | None) -> str | None:
        """The address that opens a file in the writer's editor."""
        if not (location and os.path.isfile(location.path)):
            return None
        path = quote(os.fsencode(Path(location.path).absolute().as_posix()), safe="/:")
        return self._editor.replace("{line}", str(location.line or 1)).replace("{path}", path)


def _files(page: ReadPage) -> list[str]:
    return [str(page.path), *page.document.included]
