"""The true place of a node. In tables, titles and nested directives, parsers are a little off."""

import os
from collections.abc import Callable

from docutils import nodes

from ..core.location import Location
from .document import ParameterName
from .source import Source

_REACH = 200  # lines to search in each direction


class Locator:
    """Each line is given out once if possible, so that equal nodes get different lines."""

    def __init__(self, document: nodes.document, encoding: str, page: Source | None = None) -> None:
        self._document, self.encoding = document, encoding
        self._sources = {document["source"]: page} if page else {}
        self.taken: set[tuple[str, int]] = set()

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source.for_display(path, self.encoding)
        return self._sources[path]

    def rough(self, node: nodes.Element) -> tuple[str, int]:
        """Where the parser says it is."""
        source, line = node.source, node.line
        while not line and node.parent is not None:
            node = node.parent
            source, line = node.source, node.line
        path, in_docstring, _ = str(source or self._document["source"]).partition(":docstring of ")
        if path not in self._sources and not os.path.isfile(path):  # such as <rst_prologue>
            path = str(self._document["source"])
        return os.path.abspath(path), 0 if in_docstring else line or 1

    def nearest(self, path: str, line: int, holds: Callable[[str], bool]) -> int:
        """The nearest line whose text `holds`, and if possible one not yet taken."""
        lines = self.source(path).lines
        if 0 < line <= len(lines) and (path, line) not in self.taken and holds(lines[line - 1]):
            return line
        for reach in (_REACH, len(lines)):
            around = range(max(line - reach, 1), min(line + reach, len(lines)) + 1)
            if near := [number for number in around if holds(lines[number - 1])]:
                return min(near, key=lambda n: ((path, n) in self.taken, abs(n - line), -n))
        return line or 1

    def take(self, node: nodes.Element, text: str, offset: int = 0) -> Location:
        """Where this text of the node starts."""
        path, line = self.rough(node)
        clue = text.strip().partition("\n")[0].strip()[:60]
        line = self.nearest(path, line + offset, lambda held: clue in held.expandtabs())
        self.taken.add((path, line))
        return self.source(path).span(line, text)

    def take_block(self, node: nodes.Element, text: str) -> Location:
        """Where the code of a block starts, which is usually just below its node."""
        path, line = self.rough(node)
        if isinstance(node, nodes.doctest_block):  # older versions of docutils give its last line
            line = max(line - text.count("\n"), 1)
        source, own = self.source(path), [part.split() for part in text.split("\n")[:3]]
        for number in (*range(line, line + _REACH), *range(line - 1, max(line - _REACH, 0), -1)):
            found = [part.split() for part in source.lines[number - 1 : number - 1 + len(own)]]
            if found == own and (path, number) not in self.taken:
                self.taken.update((path, number + n) for n in range(text.count("\n") + 1))
                return source.span(number, text)
        return self.take(node, text)

    def name_in(self, location: Location, name: str, start: int = 0) -> ParameterName:
        return ParameterName(self.source(location.path).span(location.line, name, start), name)
