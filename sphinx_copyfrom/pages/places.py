"""The true line of a node. In tables, titles and nested directives, parsers are a little off."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from docutils import nodes

_REACH = 200  # lines to search in each direction


class Places:
    def __init__(self, document: nodes.document, encoding: str) -> None:
        self._document, self._encoding = document, encoding
        self._files: dict[str, list[str]] = {}
        if text := getattr(document.settings, "copyfrom_text", None):
            self._files[document["source"]] = text.split("\n")
        self.taken: set[tuple[str, int]] = set()

    def lines(self, path: str) -> list[str]:
        if path not in self._files:
            self._files[path] = []
            with suppress(OSError):
                self._files[path] = Path(path).read_text(self._encoding, "replace").split("\n")
        return self._files[path]

    def rough(self, node: nodes.Element) -> tuple[str, int]:
        """Where the parser says it is."""
        source, line = node.source, node.line
        while not line and node.parent is not None:
            node = node.parent
            source, line = node.source, node.line
        path, in_docstring, _ = str(source or self._document["source"]).partition(":docstring of ")
        if path not in self._files and not os.path.isfile(path):  # such as <rst_prologue>
            path = str(self._document["source"])
        return os.path.abspath(path), 0 if in_docstring else line or 1

    def nearest(self, path: str, line: int, holds: Callable[[str], bool]) -> int:
        """The nearest line whose text `holds`, and if possible one not yet taken."""
        lines = self.lines(path)
        if 0 < line <= len(lines) and (path, line) not in self.taken and holds(lines[line - 1]):
            return line
        for reach in (_REACH, len(lines)):
            around = range(max(line - reach, 1), min(line + reach, len(lines)) + 1)
            if near := [number for number in around if holds(lines[number - 1])]:
                return min(near, key=lambda n: ((path, n) in self.taken, abs(n - line), -n))
        return line or 1

    def of_block(self, node: nodes.Element, text: str) -> tuple[str, int]:
        """The place of the first line of a code block, whose node stands at or above it."""
        path, line = self.rough(node)
        lines, own = self.lines(path), [part.split() for part in text.split("\n")[:3]]
        for number in (*range(line, line + _REACH), *range(line - 1, max(line - _REACH, 0), -1)):
            if [part.split() for part in lines[number - 1 : number - 1 + len(own)]] == own:
                return path, number
        return path, line

    def take(self, node: nodes.Element, text: str, offset: int = 0) -> tuple[str, int]:
        """The place of the line that holds the start of this text."""
        path, line = self.rough(node)
        clue = text.strip().partition("\n")[0].strip()[:60]
        place = path, self.nearest(path, line + offset, lambda held: clue in held.expandtabs())
        self.taken.add(place)
        return place
