"""Read a Jupyter notebook as a Markdown page, with a fence for each code cell.

Jupyter saves each line of a cell on a line of the file. The page keeps those line numbers, so that
an editor or a pull request can show a finding in its place.
"""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..core import limits
from ..core.location import Location
from .document import Cell, ReadFailure
from .fences import open_fences
from .source import Source
from .unsaved import open_bytes

_KEY = re.compile(r'( *)"(cell_type|source)": ?(\[?)')


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Language(msgspec.Struct):
    name: str | None = None
    language: str | None = None


class _Metadata(msgspec.Struct):
    kernelspec: _Language = msgspec.field(default_factory=_Language)
    language_info: _Language = msgspec.field(default_factory=_Language)


class _File(msgspec.Struct):
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


class Notebook(NamedTuple):
    source: Source
    cells: list[Cell]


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
    language = file.metadata.kernelspec.language or file.metadata.language_info.name or "python"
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
    return Notebook(Source(path, data, "utf-8"), cells)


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
    return marks + re.sub(r"\W", "", language.lower()), [marks]
