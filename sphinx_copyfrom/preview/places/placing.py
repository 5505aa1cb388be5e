"""Say where in a built page a finding stands, in the terms of `places.js`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any

from ...core.findings import Finding
from ...core.location import Location
from ...library.cache.files import is_module
from ...reports.as_html import Row, finding_row
from ..sphinx_messages import is_vague
from .aligning import lines_of, shown_span
from .blocks import Block, Span, read_blocks
from .files import File, Files

# `block` is the key of the block that the panel follows, or None for the top of the page.
# `is_inside` tells whether the fault is in that block. Each of `marks` is the key of a block, the
# words to underline, and their offset in it.
Place = dict[str, Any]
_WORD = re.compile(r"\w+")
_MOST = 0.7  # of the words of a script, which a page must show to count as made from it


def _place(block: Block | None, *, is_inside: bool = True, marks: Sequence[object] = ()) -> Place:
    return {"block": block and block.key, "is_inside": is_inside and bool(block), "marks": marks}


TOP = _place(None)


class ShownPage:
    def __init__(self, html: str, files: Files) -> None:
        self._blocks, self._files = read_blocks(html), files
        self._places: dict[Finding, Place | None] = {}
        self._by_file: dict[str, list[Block]] = defaultdict(list)
        self._by_docstring: dict[str, list[Block]] = defaultdict(list)
        for block in self._blocks:
            if block.source.docstring:
                self._by_docstring[block.source.docstring].append(block)
            else:
                self._by_file[block.source.file].append(block)

    def place(self, finding: Finding) -> Place | None:
        """None if it lies in a part of a file that this page does not show."""
        if finding not in self._places:
            self._places[finding] = self._find(finding)
        return self._places[finding]

    def _find(self, finding: Finding) -> Place | None:
        file, at = self._file(finding.path), _location_of(finding)
        own = [block for block in self._by_file[file.version] if block.source.spans]
        place: Place | None
        if own and finding.line:
            is_included = any(a <= finding.line < z for a, z in own[0].source.parts)
            place = self._in_page(finding, file, own) if is_included else None
        elif is_module(finding.path):
            place = self._in_docstring(finding, at) or self._in_quote(at) or self._in_gallery(at)
        elif self._by_file[file.version] and finding.line:
            place = self._in_quote(at)
        else:
            place = TOP
        return place and (place | {"marks": []} if is_vague(finding) else place)

    def _file(self, path: str) -> File:
        file = self._files.open(path)
        blocks = self._by_file[file.version]
        return self._files.open(path, blocks[0].source.encoding) if blocks else file

    def _in_page(self, finding: Finding, file: File, own: list[Block]) -> Place:
        start, end = fault = file.span_of(_location_of(finding))
        holders = [b for b in own if any(a < end and start < z for a, z in b.source.spans)]
        if holders and holders[0].source.kind == "copy":
            return self._in_copy(finding.origin, holders[0])
        # A failed statement has no column, so in a table it shares its line with other cells.
        holders.sort(key=lambda block: not _holds_statement(block, finding, file))
        for block in holders:
            if place := _marked([block], file, block.source.spans, fault):
                return place
        if holders:
            return _place(holders[0])
        # A fault in a docstring or a quoted file may be reported at the directive that shows it.
        if (origin := finding.origin) and is_module(origin.path):
            is_docstring = self._file(origin.path).docstring_at(origin.line)
            if place := (self._in_docstring(finding, origin) if is_docstring else None):
                return place
            if place := self._in_quote(origin):
                return place
        return self._between_blocks(file, own, fault)

    def _in_copy(self, origin: Location | None, block: Block) -> Place:
        if origin and (docstring := (file := self._file(origin.path)).docstring_at(origin.line)):
            return _marked([block], file, docstring[1], file.span_of(origin)) or _place(block)
        return _place(block)

    def _between_blocks(self, file: File, own: list[Block], fault: Span) -> Place:
        """Sphinx shows this text in a form of its own, as it does `:param:` fields, or hides it."""
        text, blocks = file.source.text, self._blocks
        above = max((b for b in own if _end(b) <= fault[0]), key=_end, default=None)
        below = min((b for b in own if _start(b) >= fault[1]), key=_start, default=None)
        start, end = _end(above) if above else 0, _start(below) if below else len(text)
        stop = blocks.index(below) if below else len(blocks)
        if above:
            between = blocks[blocks.index(above) + 1 : stop]
        else:
            between = list(takewhile(lambda b: not b.source.spans, reversed(blocks[:stop])))[::-1]
        remade = [block for block in between if not block.source.file]
        place = _marked(remade, file, lines_of(text, start, end), fault)
        if place or (place := _in_moved_field(remade, file, fault)):
            return place
        # What autodoc or an include has put between them may come before the fault or after it.
        is_late = text.count("\n", fault[1], end) < text.count("\n", start, fault[0])
        last = blocks[stop - 1] if stop and (is_late or not above) else above
        return _place(last, is_inside=False)

    def _in_docstring(self, finding: Finding, at: Location) -> Place | None:
        file = self._file(at.path)
        if not (blocks := next(self._docstrings_of(finding, file, at.line), None)):
            return None
        if docstring := file.docstring_at(at.line):
            body = [block for block in blocks if block.source.kind != "signature"]
            fault = file.span_of(at)
            place = _marked(body, file, docstring[1], fault) or _in_moved_field(body, file, fault)
            if place:
                return place
        return _place(blocks[0], is_inside=blocks[0].source.kind == "signature")

    def _docstrings_of(self, finding: Finding, file: File, line: int) -> Iterator[list[Block]]:
        """The blocks of the object at a line: under its own name, or a subclass's name for it."""
        own = file.object_at(line) if line else None
        # autodoc may show a constructor's docstring under the name of its class.
        names = (own, own.rpartition(".")[0]) if own and own.endswith("init__") else (own,)
        for name in names:
            for dotted, blocks in self._by_docstring.items():
                if blocks[0].source.file == file.version and file.name_of(dotted) == name:
                    yield blocks
        if blocks := self._by_docstring.get(finding.subject.split(" ")[0].partition(":")[0], []):
            yield blocks
        written = file.source.line(line).strip()
        for dotted, blocks in self._by_docstring.items():
            is_inherited = (
                own and dotted.rpartition(".")[2] == own.rpartition(".")[2] and "." in own
            )
            if is_inherited and written and any(written in block.text for block in blocks):
                yield blocks

    def _in_quote(self, at: Location) -> Place | None:
        """In code that `literalinclude`, `plot` or a gallery took from a file."""
        file = self._file(at.path)
        written = file.source.line(at.line).strip()
        for block in (*self._by_file[file.version], *self._by_file[""]):
            if block.source.kind != "code" or not written or written not in block.text:
                continue
            if place := _marked([block], file, lines_of(file.source.text), file.span_of(at)):
                return place
        return None

    def _in_gallery(self, at: Location) -> Place | None:
        """A gallery turns a whole script into a page, with its comments as the text."""
        file = self._file(at.path)
        written = set(_WORD.findall(text := file.source.text))
        if len(written & self._words) < _MOST * len(written):
            return None
        return _marked(self._blocks, file, lines_of(text), file.span_of(at))

    @cached_property
    def _words(self) -> set[str]:
        return {word for block in self._blocks for word in _WORD.findall(block.text)}


def placed_row(finding: Finding, page: ShownPage) -> Row | None:
    """`order` sorts the panels that follow one block."""
    at = page.place(finding)
    return at and finding_row(finding) | {"at": at, "order": finding.line}


def _location_of(finding: Finding) -> Location:
    """In a notebook, only the cell has columns."""
    return replace(finding.location, column=finding.cell_column or finding.column)


def _holds_statement(block: Block, finding: Finding, file: File) -> bool:
    source = file.source
    own = (span for span in block.source.spans if source.line_at(span[0]) == finding.line)
    code = "".join(source.text[slice(*span)] for span in own).removeprefix(">>> ")
    return block.source.kind == "code" and finding.subject.endswith(code)


def _start(block: Block) -> int:
    return block.source.spans[0][0]


def _end(block: Block) -> int:
    return block.source.spans[-1][1]


def _marked(blocks: list[Block], file: File, lines: Sequence[Span], fault: Span) -> Place | None:
    """Underline the fault in blocks that show these lines of a file."""
    shown = "\n".join(block.text for block in blocks)
    span = shown_span(file.source.text, lines, fault, shown)
    return span and _underlined(blocks, span)


def _in_moved_field(blocks: list[Block], file: File, fault: Span) -> Place | None:
    """Sphinx moves a field such as `:type x:` to its parameter, so its words are out of order."""
    source, shown = file.source, "\n".join(block.text for block in blocks)
    words = source.text[slice(*fault)].strip()
    if source.line(source.line_at(fault[0])).lstrip().startswith(":") and shown.count(words) == 1:
        return _underlined(blocks, (shown.index(words), shown.index(words) + len(words)))
    return None


def _underlined(blocks: list[Block], span: Span) -> Place:
    """`span` is in the texts of the blocks, joined by line breaks."""
    marked, (start, end) = [], span
    for block in blocks:
        if words := block.text[max(start, 0) : max(end, 0)]:
            offset = len(block.text[: max(start, 0)].encode("utf-16-le")) // 2  # as browsers count
            marked.append((block, (block.key, words, offset)))
        start, end = start - len(block.text) - 1, end - len(block.text) - 1
    return _place(marked[-1][0], marks=[mark for _, mark in marked])
