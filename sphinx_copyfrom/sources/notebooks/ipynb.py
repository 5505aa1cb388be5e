"""Read a Jupyter notebook as a Markdown page, with a fence for each code cell.

Jupyter saves each line of a cell on a line of the file. The page keeps those line numbers, so that
an editor or a pull request can show a finding in its place.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...core import limits
from ...core.location import Location
from ..document import Cell, PageBlock, ReadFailure
from ..fences import open_fences
from ..source import Source
from ..unsaved import open_bytes
from .cells import as_cell, kernel_language

_KEY = re.compile(r'( *)"(cell_type|source)": ?(\[?)')


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = msgspec.field(default_factory=dict)


class _File(msgspec.Struct):
    """Outputs are passed over without being decoded, which nbformat cannot do."""

    cells: list[_Cell]
    metadata: dict[str, Any] = msgspec.field(default_factory=dict)


class Notebook(NamedTuple):
    source: Source
    cells: list[Cell]
    tags: Mapping[int, object]  # by the number of each code cell
    metadata: Mapping[str, Any]

    def with_cells(self, blocks: Iterable[PageBlock]) -> Iterator[PageBlock]:
        """Mark the blocks that are code cells. The others stand in the text of Markdown cells."""
        for block in blocks:
            at = bisect_right(self.cells, block.location.line, key=lambda cell: cell.first)
            number = self.cells[at - 1].number if at else 0
            if number in self.tags and block.location.path == str(self.source.path):
                block = as_cell(replace(block, attributes=()), self.tags[number], self.metadata)
            yield block


def open_notebook(path: Path) -> Notebook | ReadFailure:
    top = Location(str(path), 1)
    try:
        with open_bytes(path, "utf-8") as stream:
            text = stream.read().decode("utf-8-sig")
        file = msgspec.json.decode(text, type=_File)
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
        return ReadFailure(top, "access", problem, "restore the file, or exclude it")
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        hint = "open it in Jupyter and save it again, or exclude it"
        return ReadFailure(top, "syntax", f"the file is no notebook of version 4: {error}", hint)
    language = kernel_language(file.metadata) or "python"
    lines: list[str] = []
    cells = []
    starts = chain(_first_lines(text), repeat(0))
    for number, (cell, start) in enumerate(zip(file.cells, starts, strict=False), 1):
        own = re.split(r"\r\n?|\n", "".join(cell.source).rstrip())
        if own != [""] and cell.cell_type in ("code", "markdown"):
            opening, closing = _around(own, language if cell.cell_type == "code" else None)
            lines += [*[""] * max(start - 2 - len(lines), 1), opening]
            cells.append(Cell(number, len(lines) + 1, len(lines) + len(own)))
            lines += [*own, *closing]
    data = "\n".join(lines).encode()
    if len(data) > limits.PAGE_BYTES:
        problem = f"the notebook's cells hold more than {limits.PAGE_BYTES // 10**6} MB of text"
        return ReadFailure(top, "size", problem, "split it, or exclude it")
    code = ((n, cell) for n, cell in enumerate(file.cells, 1) if cell.cell_type == "code")
    tags = {number: cell.metadata.get("tags") for number, cell in code}
    return Notebook(Source(path, data, "utf-8"), cells, tags, file.metadata)


def _first_lines(text: str) -> Iterator[int]:
    """The line of the file on which each cell's text starts."""
    keys = [(n, key) for n, line in enumerate(text.split("\n"), 1) if (key := _KEY.match(line))]
    margin = next((key[1] for _, key in keys if key[2] == "cell_type"), None)
    return (n + bool(key[3]) for n, key in keys if key.group(1, 2) == (margin, "source"))


def _around(lines: list[str], language: str | None) -> tuple[str, list[str]]:
    """What stands above and below a cell, so that none of its markup reaches the next one."""
    if language is None:
        return "", [fence.prefix + fence.marks for fence in reversed(open_fences(lines))]
    longest = max(map(len, re.findall("`+", "\n".join(lines))), default=0)
    marks = "`" * max(longest + 1, 3)
    return marks + language, [marks]
