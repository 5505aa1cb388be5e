"""The true place of a node. In tables, titles and nested directives, parsers are a little off."""

import os
from collections.abc import Callable
from itertools import chain
from operator import eq

from docutils import nodes

from ..core.location import Location
from .document import ParameterName
from .included_lines import included_parts, inclusions_of
from .source import Source
from .unsaved import exists

_REACH = 200  # lines to search in each direction


class Locator:
    """Each line is given out once if possible, so that equal nodes get different lines."""

    def __init__(self, document: nodes.document, encoding: str, page: Source | None = None) -> None:
        self._document, self.encoding = document, encoding
        self._sources = {document["source"]: page} if page else {}
        self.taken: set[tuple[str, int]] = set()
        self._columns: set[tuple[str, int, int]] = set()
        self._inclusions = inclusions_of(document)
        self._parts: dict[str, list[range]] = {}
        self._sharing: dict[tuple[str, int, str], list[nodes.Element]] = {}

    def source(self, path: str) -> Source:
        if path not in self._sources:
            own = (one.encoding for one in self._inclusions if one.path == path)
            self._sources[path] = Source.for_display(path, next(own, self.encoding))
        return self._sources[path]

    def _parts_of(self, path: str) -> list[range]:
        if path not in self._parts:
            source, is_page = self.source(path), path == os.path.abspath(self._document["source"])
            own = (one for one in self._inclusions if one.path == path)
            self._parts[path] = included_parts(source, own, is_page)
        return self._parts[path]

    def _around(self, path: str, line: int, reach: int) -> range:
        """The lines to search. An equal line in a part that is not included is not the node's."""
        part = min(self._parts_of(path), key=lambda p: max(p.start - line, line + 1 - p.stop, 0))
        return range(max(line - reach, part.start), min(line + reach + 1, part.stop))

    def _is_free(self, path: str, line: int) -> bool:
        """A line that is included twice is given out twice."""
        return (path, line) not in self.taken or sum(line in p for p in self._parts_of(path)) > 1

    def rough(self, node: nodes.Element) -> tuple[str, int]:
        """Where the parser says it is."""
        source, line = node.source, node.line
        while not line and node.parent is not None:
            node = node.parent
            source, line = node.source, node.line
        path, in_docstring, _ = str(source or self._document["source"]).partition(":docstring of ")
        if path not in self._sources and not exists(path):  # such as <rst_prologue>
            path = str(self._document["source"])
        return os.path.abspath(path), 0 if in_docstring else line or 1

    def nearest(self, path: str, line: int, holds: Callable[[str], bool]) -> int:
        """The nearest line whose text `holds`, and if possible one not yet taken."""
        lines = self.source(path).lines
        if self._around(path, line, 0) and self._is_free(path, line) and holds(lines[line - 1]):
            return line
        for reach in (_REACH, len(lines) + line):
            around = self._around(path, line, reach)
            if near := [number for number in around if holds(lines[number - 1])]:
                return min(near, key=lambda n: (not self._is_free(path, n), abs(n - line), -n))
        return line or 1

    def take(self, node: nodes.Element, text: str, offset: int = 0) -> Location:
        """Where this text of the node starts."""
        path, line = self.rough(node)
        clue = text.strip().partition("\n")[0].strip()[:60]
        line = self.nearest(path, line + offset, lambda held: clue in held.expandtabs())
        self.taken.add((path, line))
        # Cells of one row share a line, so each takes the next place where the text stands.
        source, sharing = self.source(path), self._sharing.setdefault((path, line, clue), [])
        sharing += [] if node in sharing else [node]
        index, start = sharing.index(node), 0
        if index and clue and len(parts := source.line(line).split(clue)) > index + 1:
            start = len(clue.join(parts[: index + 1]))
        return source.span(line, text, start)

    def take_text(self, node: nodes.Element, text: str, offset: int) -> Location | None:
        """Where one line of a node's text starts. Unlike a whole line, it may share its line."""
        path, line = self.rough(node)
        lines, line = self.source(path).lines, line + offset
        for reach in (0, 3, _REACH, len(lines)):
            for number in sorted(
                self._around(path, line, reach), key=lambda n: (abs(n - line), -n)
            ):
                column = -1
                while (column := lines[number - 1].find(text, column + 1)) >= 0:
                    places = {(path, number, column + n) for n in range(len(text))}
                    if self._columns.isdisjoint(places):
                        self._columns |= places
                        return Location(path, number, column + 1)
        return None

    def take_block(self, node: nodes.Element, text: str) -> Location:
        """Where the code of a block starts, which is usually just below its node."""
        path, line = self.rough(node)
        if isinstance(node, nodes.doctest_block):  # older versions of docutils give its last line
            line = max(line - text.count("\n"), 1)
        source, own = self.source(path), [part.split() for part in text.split("\n")]
        around = self._around(path, line, _REACH)
        below, above = range(max(line, around.start), around.stop), range(around.start, line)
        for wanted in (own, own[:3]):  # blocks often start alike, and a table may cut a long line
            for number in chain(below, reversed(above[: len(around)])):
                written = source.lines[number - 1 : number - 1 + len(wanted)]
                is_same = len(written) == len(wanted) and all(
                    map(eq, map(str.split, written), wanted)
                )
                if is_same and self._is_free(path, number):
                    self.taken.update((path, number + n) for n in range(len(own)))
                    return source.span(number, text)
        return self.take(node, text)

    def name_in(self, location: Location, name: str, start: int = 0) -> ParameterName:
        return ParameterName(self.source(location.path).span(location.line, name, start), name)
