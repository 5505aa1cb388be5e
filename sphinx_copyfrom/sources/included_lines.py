"""Which part of a file an `include` directive takes, and the true lines of that part."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self
from weakref import WeakKeyDictionary

from docutils import nodes
from docutils.parsers import rst
from docutils.parsers.rst.directives import misc

from .source import Source


@dataclass(frozen=True)
class Inclusion:
    path: str
    encoding: str
    markup: str  # "rst", "markdown", or "literal" if the file is shown as code
    start_line: int | None = None
    end_line: int | None = None
    start_after: str = ""
    end_before: str = ""

    @classmethod
    def of(cls, path: str, options: Mapping[str, Any], encoding: str, markup: str) -> Self:
        return cls(
            os.path.abspath(path),
            options.get("encoding") or encoding,
            "literal" if "literal" in options or "code" in options else markup,
            options.get("start-line"),
            options.get("end-line"),
            options.get("start-after") or "",
            options.get("end-before") or "",
        )

    def span(self, text: str) -> tuple[int, int]:
        """The offsets of the part. It is empty if the text lacks what an option looks for."""
        start, end = 0, len(text)
        if self.start_line or self.end_line is not None:
            starts = list(accumulate(map(len, text.splitlines(keepends=True)), initial=0))
            first, last, _ = slice(self.start_line, self.end_line).indices(len(starts) - 1)
            start, end = starts[first], starts[max(first, last)]
        if (found := text.find(self.start_after, start, end)) < 0:
            return 0, 0
        start = found + len(self.start_after)
        end = text.find(self.end_before, start, end) if self.end_before else end
        return (start, end) if end >= 0 else (0, 0)

    def lines(self, text: str) -> range:
        start, end = self.span(text)
        return range(text.count("\n", 0, start) + 1, text.count("\n", 0, max(end - 1, 0)) + 2)

    def lines_before(self) -> int:
        if not (self.start_line or self.start_after):
            return 0
        return self.lines(Source.for_display(self.path, self.encoding).text).start - 1


# Parsers make helper documents for `eval-rst` and `:parser:`. All share the page's dependencies.
_BY_DEPENDENCIES: WeakKeyDictionary[object, list[Inclusion]] = WeakKeyDictionary()


def inclusions_of(document: nodes.document) -> list[Inclusion]:
    return _BY_DEPENDENCIES.setdefault(document.settings.record_dependencies, [])


def included_parts(source: Source, inclusions: Iterable[Inclusion], is_page: bool) -> list[range]:
    """The lines of a file that a page holds: all, or a range for each `include` of it."""
    parts = [one.lines(source.text) for one in inclusions]
    whole = [range(1, len(source.lines) + 1)] if is_page or not parts else []
    return whole + parts


class IncludeWithTrueLines(misc.Include):
    """docutils counts lines from the start of the included part. This counts them in the file."""

    def run(self) -> Any:
        document, parser = self.state.document, self.options.get("parser", rst.Parser)
        # Since docutils 0.23, the option holds the parser's name and not its class.
        name = parser if isinstance(parser, str) else parser.__module__
        inclusion = Inclusion.of(
            os.path.join(os.path.dirname(document.current_source or ""), self.arguments[0]),
            self.options,
            document.settings.input_encoding or "utf-8",
            "markdown" if re.search("(?i)myst|markdown|commonmark", name) else "rst",
        )
        inclusions_of(document).append(inclusion)
        length = len(self.state_machine.input_lines or ())
        result = super().run()
        if skipped := inclusion.lines_before():
            self._renumber_input(len(self.state_machine.input_lines or ()) - length, skipped)
            _renumber_nodes(result, inclusion, skipped)
        return result

    def _renumber_input(self, count: int, skipped: int) -> None:
        """The lines were inserted into this parser's input, and into that of each outer one."""
        lines: Any = self.state_machine.input_lines
        at = self.state_machine.line_offset + 1
        while lines is not None:
            inserted = slice(at, at + count)
            lines.items[inserted] = [(path, n + skipped) for path, n in lines.items[inserted]]
            lines, at = lines.parent, at + (lines.parent_offset or 0)


def _renumber_nodes(result: Iterable[nodes.Node], inclusion: Inclusion, skipped: int) -> None:
    for node in (node for top in result for node in top.findall(nodes.Element)):
        if node.line and os.path.abspath(node.source or "") == inclusion.path:
            node.line = skipped + (1 if inclusion.markup == "literal" else node.line)
