"""Notebooks that are saved as text: MyST's own, and those of jupytext."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...projects.scripts import has_jupytext_header
from ..document import PageBlock
from ..source import Source
from .cells import as_cell

_OPENS_A_CELL = re.compile(r"\{code-cell\}|\.\. +code-cell::")


class TextCell(NamedTuple):
    first: int  # its line in the file
    lines: tuple[str, ...]  # with the magics that the file has as comments
    tags: object


def read_with_jupytext(source: Source) -> tuple[list[TextCell], Mapping[str, Any]]:
    """The code cells, and the notebook's metadata. Raises `ImportError` or `ValueError`."""
    import jupytext

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = jupytext.reads(source.text, fmt={"extension": source.path.suffix})
    except Exception as error:  # those of jupytext, nbformat and the YAML parser
        raise ValueError(str(error)) from None
    written, at, cells = list(map(_bare, source.lines)), 0, []
    for cell in notebook.cells:
        lines = tuple(cell.source.strip("\n").split("\n"))
        start = _find(written, list(map(_bare, lines)), at)
        if cell.cell_type == "code" and any(lines):
            if start is None:
                raise ValueError(f"the cell that starts with {lines[0]!r} is not in its text")
            cells.append(TextCell(start + 1, lines, cell.metadata.get("tags")))
        at = at if start is None or not any(lines) else start + len(lines)
    return cells, notebook.metadata


def _bare(line: str) -> str:
    return line.lstrip("# \t").rstrip()


def _find(lines: Sequence[str], wanted: Sequence[str], start: int) -> int | None:
    """jupytext keeps no line numbers."""
    places = (n for n in range(start, len(lines)) if lines[n] == wanted[0])
    return next((n for n in places if lines[n : n + len(wanted)] == wanted), None)


def with_cells(blocks: Sequence[PageBlock], source: Source) -> Iterator[PageBlock]:
    """Mark the blocks of a Markdown page that are cells, with their tags and their kernel."""
    cells: list[TextCell] = []
    metadata: Mapping[str, Any] = {}
    if has_jupytext_header(source.text):
        with suppress(ImportError, ValueError):  # its fences are then those of any page
            cells, metadata = read_with_jupytext(source)
    elif any(block.directive == "code-cell" for block in blocks):
        metadata = _front_matter(source.text)
    tags = {cell.first: cell.tags for cell in cells}
    for block in blocks:
        is_own = block.location.path == str(source.path)
        if block.directive == "code-cell":
            yield as_cell(block, _options_above(block, source) if is_own else "", metadata)
        elif is_own and block.location.line in tags:
            yield as_cell(block, tags[block.location.line], metadata)
        else:
            yield block


def _front_matter(text: str) -> Mapping[str, Any]:
    from myst_parser.config.main import TopmatterReadError, read_topmatter

    with suppress(TopmatterReadError):  # MyST reports it
        return read_topmatter(text) or {}
    return {}


def _options_above(block: PageBlock, source: Source) -> str:
    """As they are written, since MyST's parser drops all of them if one is nested."""
    lines = []
    for number in range(block.location.line - bool(block.lines), 0, -1):
        if _OPENS_A_CELL.search(line := source.line(number)):
            break
        lines.append(line.strip())
    return " ".join(reversed(lines))
