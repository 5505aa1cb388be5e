"""Which page of a site shows a finding."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...core.findings import Finding
from ...library.cache.files import is_module
from ...reports.as_html import Row
from .files import Files


def anchor(row: Row) -> str:
    return f"#copyfrom-{row['id']}"


class PageIndex:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._by_name: dict[str, list[tuple[str, str, Sequence[str]]]] = defaultdict(list)

    def add(self, address: str, files: Sequence[str], objects: Sequence[str]) -> None:
        """The first of `files` is the page's own, and for that file it comes before other pages."""
        self._by_name[os.path.basename(files[0])].insert(0, (files[0], address, objects))
        for file in files[1:]:
            self._by_name[os.path.basename(file)].append((file, address, objects))

    def addresses_of(self, finding: Finding) -> list[str]:
        """Of the pages that use its file. Those that describe its object come first."""
        pages = list(self._using(finding.path))
        if pages and is_module(finding.path):
            file = self._files.open(finding.path)
            end = file.object_at(finding.line) if finding.line else finding.subject
            pages.sort(key=lambda page: not any(f".{n}".endswith(f".{end}") for n in page[1]))
        return [address for address, _ in pages]

    def _using(self, path: str) -> Iterator[tuple[str, Sequence[str]]]:
        for file, address, objects in self._by_name.get(os.path.basename(path), ()):
            if Path(file) == Path(path) or self._is_copy(file, path):
                yield address, objects

    def _is_copy(self, file: str, path: str) -> bool:
        """A gallery builds its page from a copy of the script."""
        if not is_module(path) or os.path.basename(path) == "__init__.py":
            return False
        return self._files.open(file).version == self._files.open(path).version
