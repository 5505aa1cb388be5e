"""Find the true lines of a docstring in its source file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from ..core.location import Location
from ..sources.source import Source
from ..sources.unsaved import unsaved_text
from .answers import Definition, DocstringInfo
from .cache.results import Cache
from .source_outline import Outline, docstring_key, outline_of, read_outline


@dataclass(frozen=True)
class Origin:
    """Where a docstring is written."""

    definition: Location
    lines: tuple[int, ...] = ()  # the file line of each docstring line; empty if built at run time
    twins: tuple[tuple[int, ...], ...] = ()  # if its file has this text several times, each place

    def at(self, docstring_line: int | None) -> Location:
        if docstring_line is None or not self.lines:
            return self.definition
        return Location(self.definition.path, self.lines[min(docstring_line, len(self.lines) - 1)])


@dataclass(frozen=True)
class OwnText:
    """The lines of a docstring that stand in its object's own definition."""

    path: str
    name: str  # of the object in its file, such as `Class.method`
    lines: dict[int, int]  # for each such line of the docstring, from 0, the file's line


class Origins:
    """Reads each file once, and only when asked: most docstrings never need locating."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._outlines: dict[str, Outline] = {}

    def of(self, docstring: DocstringInfo) -> Origin | None:
        return self._find(docstring.definitions, docstring.text)

    def own_text(self, docstring: DocstringInfo) -> OwnText | None:
        """Text that an object borrows, as by `f.__doc__ = g.__doc__`, is not its own."""
        if not (origin := self.of(docstring)):
            return None
        path, start = origin.definition.path, origin.definition.line
        definitions = self._outline(path).definitions
        at = bisect_left(definitions, start, key=lambda definition: definition[1])
        if at == len(definitions) or definitions[at][1] != start:
            return None
        stop = definitions[at + 1][1] if at + 1 < len(definitions) else None
        if origin.lines:
            is_inside = start <= origin.lines[0] and (stop is None or origin.lines[0] < stop)
            lines = dict(enumerate(origin.lines)) if is_inside else {}
        else:  # a decorator changed the text, so look for the lines that it kept
            written = [line.strip() for line in Source.for_display(path).lines[start:stop]]
            shown = [line.strip() for line in (docstring.text or "").split("\n")]
            blocks = SequenceMatcher(None, shown, written, autojunk=False).get_matching_blocks()
            lines = {a + n: start + b + n + 1 for a, b, size in blocks for n in range(size)}
        return OwnText(path, definitions[at][0], lines)

    def written_in(self, holder: DocstringInfo) -> Iterator[tuple[str, DocstringInfo]]:
        """The docstrings with examples in a module's or a class's source, by their names in it.

        They include those that no object carries, such as the string below an assignment.
        """
        for source in holder.definitions[:1]:
            prefix = f"{source.name}." if source.name else ""
            for name, docstring in self.in_file(source.path, holder.module):
                if name.startswith(prefix) and name:
                    yield name.removeprefix(prefix), docstring

    def in_file(self, path: str, module: str) -> Iterator[tuple[str, DocstringInfo]]:
        """The same for a whole file. The module's own docstring has no name."""
        for name, line, text in self._outline(path).examples:
            yield name, DocstringInfo(text, module, (Definition(path, line, ""),))

    def span(self, docstring: DocstringInfo, first: int, last: int) -> tuple[str, int, int] | None:
        """The file, and its lines for these of a docstring, even if a decorator changed others."""
        if not (origin := self.of(docstring)):
            return None
        own = None if origin.lines else self.own_text(docstring)
        if own and first in own.lines:
            known = max(line for line in own.lines if line <= last)  # a backslash may join lines
            return own.path, own.lines[first], own.lines[known] + last - known
        return origin.definition.path, origin.at(first).line, origin.at(last).line

    def _find(self, sources: Sequence[Definition], docstring: str | None = None) -> Origin | None:
        fallback = None
        for source in map(self._as_edited, sources):
            outline = self._outline(source.path)
            copies = outline.docstrings.get(docstring_key(docstring), []) if docstring else []
            line = _definition_line(outline, source, copies)
            if copies:
                lines = next((copy for copy in copies if copy[0] >= (line or 0)), copies[0])
                twins = tuple(map(tuple, copies)) if len(copies) > 1 else ()
                return Origin(Location(source.path, line or lines[0]), tuple(lines), twins)
            if fallback is None and line is not None:
                fallback = Origin(Location(source.path, line))
        return fallback

    def definition(self, sources: Sequence[Definition]) -> Location | None:
        """Where an object is defined. Tries a text search first, since tokenizing is slow."""
        is_saved = sources and unsaved_text(sources[0].path) is None
        if is_saved and (line := _searched_line(sources[0])):
            return Location(sources[0].path, line)
        origin = self._find(sources)
        return origin.definition if origin else None

    def _as_edited(self, source: Definition) -> Definition:
        """The library knows the saved file, whose lines unsaved text may have moved."""
        if not (source.line and source.name) or unsaved_text(source.path) is None:
            return source
        saved = self._saved_outline(source.path).definitions
        name = next((name for name, line in saved if line >= source.line), None)
        earlier = sum(own == name for own, line in saved if line < source.line)
        lines = [line for own, line in self._outline(source.path).definitions if own == name]
        return replace(source, line=lines[earlier]) if earlier < len(lines) else source

    def _outline(self, path: str) -> Outline:
        text = unsaved_text(path)
        return self._saved_outline(path) if text is None else outline_of(text)

    def _saved_outline(self, path: str) -> Outline:
        if path not in self._outlines:
            question = "docstring lines", self._cache.anchors.shorten(path)
            kept = self._cache.from_files(question)
            self._outlines[path] = Outline(**kept) if kept else read_outline(path)
            if not kept:
                self._cache.keep_from_files(question, vars(self._outlines[path]), [path])
        return self._outlines[path]


def _definition_line(
    outline: Outline, source: Definition, docstrings: Sequence[Sequence[int]]
) -> int | None:
    if source.line is None:
        return _class_line(outline, source, docstrings)
    # A function's first line is that of its first decorator.
    at = bisect_left(outline.definitions, source.line, key=lambda definition: definition[1])
    dotted, line = outline.definitions[at] if at < len(outline.definitions) else ("", 0)
    return line if line and dotted.rpartition(".")[2] == source.name else source.line


def _class_line(
    outline: Outline, source: Definition, docstrings: Sequence[Sequence[int]]
) -> int | None:
    """A file may define a class twice, as under `if` and `else`."""
    name = source.name.replace(".<locals>", "")
    lines = [line for dotted, line in outline.definitions if dotted == name]
    if above := [line for line in lines if line <= (source.inner_line or 0)]:
        return above[-1]
    starts = [line for _, line in outline.definitions]
    owners = {starts[at - 1] for own in docstrings if (at := bisect_right(starts, own[0]))}
    # Of those that have the docstring, the last is likeliest to have replaced the others.
    return max(owners.intersection(lines), default=next(iter(lines), None))


def _searched_line(source: Definition) -> int | None:
    if not source.name:
        return source.line  # a module
    try:
        text = Path(source.path).read_text("utf-8", "replace")
    except OSError:
        return None
    if source.line is not None:
        line = "".join(text.split("\n", source.line)[source.line - 1 : source.line])
        return source.line if f"def {source.name}(" in line else None
    found = list(re.finditer(rf"\n([ \t]*)class {re.escape(source.name)}\b", text))
    is_plain = len(found) == 1 and not found[0][1]
    return text.count("\n", 0, found[0].end()) + 1 if is_plain else None
