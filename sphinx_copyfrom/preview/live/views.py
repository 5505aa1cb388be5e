"""Turn the server's state into what one page shows."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...core.findings import Finding, worst_first
from ...core.location import Location
from ...reports.as_html import Row, finding_row
from ...sources.document import Reference
from ..places.files import Files
from ..places.page_index import PageIndex, anchor
from ..places.placing import TOP, ShownPage, placed_row
from ..web import version_of
from .messages import Badge, ReadPage, badge_class
from .state import State

_MOST_MARKED = 300


class Views:
    def __init__(self, state: State, served: Path, editor: str) -> None:
        self._state, self._served, self._editor = state, served, editor

    def page(self, address: str) -> dict[str, Any]:
        state, report = self._state, self._state.report()
        page, badges, marked = state.pages.get(address), {}, []
        if page:
            references: dict[str, list[Reference]] = {}
            for reference in page.document.references:
                references.setdefault(badge_class(reference), []).append(reference)
            badges = {name: self._badge(address, name, own) for name, own in references.items()}
            on_badges = {reference.location for reference in page.document.references}
            index = self._index({address: page})
            own = (f for f in report.findings if f.location not in on_badges)
            rows = (self._placed(f, address) for f in worst_first(filter(index.addresses_of, own)))
            marked = list(islice(filter(None, rows), _MOST_MARKED))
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
        index = self._index(self._state.pages)
        pages = {str(page.path) for page in self._state.pages.values()}

        def row_of(finding: Finding) -> Row:
            row, addresses = self._row(finding), index.addresses_of(finding)
            if finding.path not in pages:  # a page may show only a part of another file
                addresses = [own for own in addresses if self._shown(own).place(finding)]
            return row | {"link": f"/{quote(addresses[0])}{anchor(row)}" if addresses else None}

        return row_of

    def _index(self, pages: Mapping[str, ReadPage]) -> PageIndex:
        index = PageIndex(self._state.files)
        for address, page in sorted(pages.items()):
            index.add(address, [str(page.path), *page.document.included], page.objects)
        return index

    def _shown(self, address: str) -> ShownPage:
        try:
            version = version_of((file := self._served / address).stat())
            return _read_page(file, version, self._state.files)
        except OSError:  # it is not written yet
            return ShownPage("", self._state.files)

    def _placed(self, finding: Finding, address: str) -> Row | None:
        row = placed_row(finding, self._shown(address))
        return row and row | self._editor_links(finding)

    def _badge(self, address: str, name: str, references: Sequence[Reference]) -> dict[str, Any]:
        """All references to one target share a badge, but each has findings at its own line."""
        badge = self._state.badges.get(name, Badge())

        def row_of(finding: Finding) -> Row:
            return self._placed(finding, address) or self._row(finding) | {"at": TOP}

        return {
            "target": references[0].target,
            "state": badge.state,
            "reason": badge.reason,
            "origin": badge.origin and str(badge.origin),
            "editor": self._editor_link(badge.origin),
            "findings": [
                [row_of(replace(f, **vars(reference.location))) for f in badge.findings]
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


@lru_cache(maxsize=64)
def _read_page(file: Path, version: str, files: Files) -> ShownPage:
    return ShownPage(file.read_text(encoding="utf-8", errors="replace"), files)
