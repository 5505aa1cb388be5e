"""Split a Python file into its code and its prose, as sphinx-gallery or jupytext does."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...core.location import Location
from ...core.wording import first_line
from ..document import SCRIPT, PageBlock, ReadFailure
from ..source import Source
from .cells import as_cell
from .text_formats import read_with_jupytext

_SEPARATOR = re.compile(r"#{20,}|# ?%%")
_NO_PROSE = re.compile(rf"{_SEPARATOR.pattern}|#!|# [+-]($| \S+=)")
_QUOTES = re.compile(r"""^\w?(\"{3}|'{3})|(\"{3}|'{3})$""")


class Script(NamedTuple):
    blocks: list[PageBlock]
    prose: Source  # with each word in its place, and nothing else
    markup: str


def split_script(source: Source, is_notebook: bool) -> Script | ReadFailure:
    if not is_notebook:
        tree = _parse(source.text)
        blocks = list(_sections(source, tree))
        return Script(blocks, _prose(source, blocks, _docstring_lines(tree)), "rst")
    try:
        cells, metadata = read_with_jupytext(source)
        blocks = [as_cell(_block(source, c.first, c.lines), c.tags, metadata) for c in cells]
    except ImportError:
        whole = whole_file(source)
        blocks = [replace(whole, directive="code-cell", attributes=(("needs", "jupytext"),))]
    except ValueError as error:
        problem = f"jupytext cannot read this notebook: {first_line(str(error))}"
        return ReadFailure(
            Location(str(source.path), 1), "syntax", problem, "correct it, or exclude it"
        )
    return Script(blocks, _prose(source, blocks, range(0)), "markdown")


def _parse(code: str) -> ast.Module | None:
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(code)
    return None


def _block(source: Source, first: int, lines: tuple[str, ...]) -> PageBlock:
    last = first + len(lines) - 1
    location = Location(str(source.path), first, 1, last, len(source.line(last)) + 1)
    return PageBlock(
        lines=lines, language="python", origin="fence", directive=SCRIPT, location=location
    )


def whole_file(source: Source) -> PageBlock:
    return _block(source, 1, tuple(source.text.rstrip().split("\n")))


def _sections(source: Source, tree: ast.Module | None) -> Iterator[PageBlock]:
    """The comments right below a separator are prose. A file that does not parse stays whole."""
    inside = {n for s in tree.body for n in range(s.lineno, s.end_lineno or 0)} if tree else set()
    sections: list[list[int]] = [[]]
    is_prose = False
    for number, line in enumerate(source.lines, 1):
        if tree and number not in inside and _SEPARATOR.match(line):
            sections.append([])
            is_prose = True
        is_prose &= line.startswith("#")
        sections[-1] += [number] * (not is_prose and bool(line.strip()))
    for own in filter(None, sections):
        yield _block(source, own[0], tuple(source.lines[own[0] - 1 : own[-1]]))


def _docstring_lines(tree: ast.Module | None) -> range:
    if tree is None or ast.get_docstring(tree) is None:
        return range(0)
    return range(tree.body[0].lineno, (tree.body[0].end_lineno or 0) + 1)


def _prose(source: Source, blocks: list[PageBlock], docstring: range) -> Source:
    code = {block.location.line + n for block in blocks for n in range(len(block.lines))}
    header = re.match(r"(#.*\n)*?# ---\n# jupyter:\n(#.*\n)*?# ---", source.text)
    code.update(range(header[0].count("\n") + 2 if header else 0))

    def kept(number: int, line: str) -> str:
        if number in docstring:
            return _QUOTES.sub(lambda quotes: " " * len(quotes[0]), line)
        is_prose = number not in code and line.startswith("#") and not _NO_PROSE.match(line)
        return f" {line[1:]}" if is_prose else ""

    text = "\n".join(kept(number, line) for number, line in enumerate(source.lines, 1))
    return Source(source.path, text.encode(), "utf-8")
