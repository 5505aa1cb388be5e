"""Carry an edit of a cell's text over to the JSON of its notebook. Every other byte stays."""

import json
import re
from collections.abc import Iterator
from functools import cached_property

import msgspec

from ...core.findings import Refusal, Replacement
from ..source import Edit, Source
from .ipynb import Notebook

_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.")


class _Cells(msgspec.Struct):
    cells: list[msgspec.Raw]


class _Cell(msgspec.Struct):
    source: msgspec.Raw = msgspec.Raw(b'""')


class NotebookFile:
    def __init__(self, notebook: Notebook) -> None:
        self.page, self._cells = notebook.source, notebook.cells

    @cached_property
    def _file(self) -> Source:
        return Source.for_display(str(self.page.path))

    @cached_property
    def _sources(self) -> list[tuple[int, int]]:
        """Where the value of each cell's "source" starts and ends in the file."""
        text, spans, at = self._file.text, [], 0
        for raw in msgspec.json.decode(text, type=_Cells).cells:
            cell = bytes(raw).decode()
            at = text.index(cell, at)
            value = bytes(msgspec.json.decode(raw, type=_Cell).source).decode()
            keys = re.finditer(r'"source"\s*:\s*', cell)
            start = next((key.end() for key in keys if cell.startswith(value, key.end())), 0)
            spans.append((at + start, at + start + len(value)))
            at += len(cell)
        return spans

    def replacement(self, in_cell: Replacement) -> Replacement:
        """Its location is one in `page`."""
        at, cells = in_cell.location, self._cells
        cell = next((cell for cell in cells if cell.first <= at.line <= cell.last), None)
        if cell and in_cell.old and "\n" not in in_cell.old + in_cell.new:
            characters = list(self._characters(*self._sources[cell.number - 1]))
            text = "".join(character for character, *_ in characters)
            starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
            first = starts[min(at.line - cell.first, len(starts) - 1)] + at.column - 1
            if text.startswith(in_cell.old, first):
                start, end = characters[first][1], characters[first + len(in_cell.old) - 1][2]
                old, new = self._file.text[start:end], json.dumps(in_cell.new, ensure_ascii=False)
                if _STRING.fullmatch(f'"{old}"'):  # it lies in one of the cell's strings
                    return Replacement(self._file.location_of(Edit(start, end, "")), old, new[1:-1])
        raise Refusal("in a notebook, only text within one line is edited; correct it by hand")

    def _characters(self, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """Each with where it starts and ends in the file."""
        for string in _STRING.finditer(self._file.text, start, end):
            for written in _CHARACTER.finditer(self._file.text, *string.span(1)):
                is_escaped = written[0].startswith("\\")
                yield json.loads(f'"{written[0]}"') if is_escaped else written[0], *written.span()
