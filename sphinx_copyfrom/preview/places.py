"""Describe where a finding stands, in terms that `places.js` can look for in the built page."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..core.findings import Finding
from ..library.cache.files import is_module
from ..library.source_outline import read_outline
from ..reports.as_html import Row, finding_row
from ..sources.source import Source

_LINES_BACK = 300  # how far above a finding its block may start
_MARKUP = re.compile(r"[`*:|()\[\]'\"]+|^\s*[-+#]+ | - ")


def anchor(row: Row) -> str:
    return f"#copyfrom-{row['id']}"


class Places:
    """Reads each file once, so make a new one after an edit."""

    def __init__(self) -> None:
        self._source, self._outline = cache(Source.for_display), cache(read_outline)

    def row(self, finding: Finding) -> Row:
        return finding_row(finding) | {"at": self._place(finding)}

    def object_of(self, finding: Finding) -> str | None:
        """For a finding in a docstring: the end of its object's name, such as `Shape.area`."""
        if not is_module(finding.path):
            return None
        if not finding.line:
            return finding.subject
        definitions = self._outline(finding.path).definitions
        return next((name for name, line in reversed(definitions) if line <= finding.line), None)

    def _place(self, finding: Finding) -> dict[str, Any]:
        source, line = self._source(finding.path), finding.line
        text = source.line(line) if line else ""
        start = max(finding.column - 1, 0)
        is_span = finding.end_line == line and finding.end_column
        words = text[start : finding.end_column - 1 if is_span else None].strip()
        # In a module, the lines above may belong to other docstrings.
        first = line if is_module(finding.path) else max(line - _LINES_BACK, 1)
        above = {number: source.line(number) for number in range(first, line)}
        before = (above | {line: text[:start]}).items() if words else ()
        pieces = map(str.strip, _MARKUP.split(text))
        return {
            "file": os.path.basename(finding.path),
            "line": line,
            "object": self.object_of(finding),
            "words": words,
            # For words that markup has changed: the stretches of the line that have none.
            "plain": sorted((piece for piece in pieces if len(piece) > 2), key=len, reverse=True),
            # The line of each earlier occurrence, which tells this one from others in its block.
            "earlier": [number for number, other in before for _ in range(other.count(words))],
        }


class PageIndex:
    """Finds the page of a site that shows a finding."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._by_file: dict[Path, list[tuple[str, Sequence[str]]]] = defaultdict(list)

    def add(self, address: str, files: Sequence[str], objects: Sequence[str]) -> None:
        """The first of `files` is the page's own, and for that file it comes before other pages."""
        self._by_file[Path(files[0])].insert(0, (address, objects))
        for file in files[1:]:
            self._by_file[Path(file)].append((address, objects))

    def address_of(self, finding: Finding) -> str | None:
        end = self._places.object_of(finding)
        for address, objects in self._by_file.get(Path(finding.path), ()):
            if not end or any(f".{name}".endswith(f".{end}") for name in objects):
                return address
        return None
