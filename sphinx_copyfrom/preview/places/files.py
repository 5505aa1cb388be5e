"""The files that findings stand in, and the docstrings in them."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from ...core.location import Location
from ...library.cache.files import is_module
from ...library.source_outline import outline_of, written_docstrings
from ...sources.source import Source
from .aligning import lines_of
from .blocks import Span, open_source, version_of

_NAME = re.compile(r"[\w-]+")


@dataclass(frozen=True)
class File:
    source: Source

    @cached_property
    def version(self) -> str:
        return version_of(self.source)

    def span_of(self, at: Location) -> Span:
        """With no column it is whole lines, and with no end it is one name."""
        source, last = self.source, max(at.end_line, at.line)
        start = source.offset(at.line) + max(at.column - 1, 0)
        if at.column and not at.end_column and (name := _NAME.match(source.text, start)):
            return name.span()
        end = at.end_column - 1 if at.end_column else len(source.line(last))
        return start, source.offset(last) + end

    @cached_property
    def _docstrings(self) -> list[tuple[str, tuple[int, ...], str]]:
        return written_docstrings(self.source.text) if is_module(str(self.source.path)) else []

    def docstring_at(self, line: int) -> tuple[str, list[Span]] | None:
        """The lines of the docstring around a line, and its object's name in the file."""
        for name, lines, _ in self._docstrings:
            if lines[0] <= line <= lines[-1]:
                start, end = self.source.offset(lines[0]), self.source.offset(lines[-1] + 1)
                return name, lines_of(self.source.text, start, end)
        return None

    def object_at(self, line: int) -> str:
        """Such as `Shape.area`. It is empty in the module's own docstring."""
        if found := self.docstring_at(line):
            return found[0]
        return next((name for name, at in reversed(self._definitions) if at <= line), "")

    @cached_property
    def _definitions(self) -> list[tuple[str, int]]:
        return outline_of(self.source.text).definitions

    @cached_property
    def _names(self) -> set[str]:
        return {own[0] for own in self._definitions} | {own[0] for own in self._docstrings}

    def name_of(self, dotted: str) -> str:
        """What the file calls an object that a page knows by its full name."""
        return max((own for own in self._names if dotted.endswith(f".{own}")), key=len, default="")


class Files:
    """Reads each file once, so make a new one after an edit."""

    def __init__(self) -> None:
        self._open = cache(lambda path, encoding: File(open_source(path, encoding)))

    def open(self, path: str, encoding: str = "utf-8") -> File:
        return self._open(path, encoding)
