"""Keep the columns of a drawn reST table in line when the text of a cell changes."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from docutils.utils import column_width

from ...core.findings import Refusal
from ...core.wording import count
from ...sources.source import Edit, Source

_GRID_BORDER = re.compile(r"\+(?:[-=]+\+)+")
_SIMPLE_BORDER = re.compile(r"(?<!\S)=+(?: +=+)+(?= *$)")


def with_padding(file: Source, edits: Sequence[Edit]) -> list[Edit]:
    """Add or remove spaces at the end of each edited cell. Other edits are returned as they are."""
    tables, result = _tables(file), []
    cells: dict[tuple[int, int, int], list[Edit]] = defaultdict(list)
    for edit in edits:
        number = file.line_at(edit.start)
        is_in_line = "\n" not in file.text[edit.start : edit.end] + edit.text
        cell = is_in_line and _cell_end(file, number, edit, tables.get(number, ()))
        if cell:
            cells[number, *cell].append(edit)
        else:
            result.append(edit)
    for (number, end, limit), own in cells.items():
        line, start = file.offset(number), min(own).start
        text = file.text_after(own, start, end).rstrip()
        width = column_width(file.text[line:start] + text)
        if width > limit:
            lack = count(width - limit, "character")
            raise Refusal(f"it would not fit in its table; widen the column by {lack}")
        is_last = end == line + len(file.line(number))
        padding = 0 if is_last else column_width(file.text[line:end]) - width
        result.append(Edit(start, end, text + " " * padding))
    return result


def shares_its_line(file: Source, number: int) -> bool:
    """Whether a line of a drawn table has text in more than one cell."""
    line, edges = file.line(number), sorted(_tables(file).get(number, ()))
    cuts = [0, *(_index(line, following) for _, following in edges), len(line)]
    return sum(bool(line[start:end].strip()) for start, end in pairwise(cuts)) > 1


def _cell_end(
    file: Source, number: int, edit: Edit, edges: Iterable[tuple[int, int]]
) -> tuple[int, int] | None:
    """The offset at which the edited cell ends in this line, and the width that it may reach."""
    line, start = file.line(number), file.offset(number)
    for limit, following in sorted(edges):
        left, right = (_index(line, column) for column in (limit, following))
        # A cell that spans columns has text where the edge would be.
        is_edge = (
            line[left : left + 1] in ("|", "+")
            if limit == following
            else not line[left:right].strip()
        )
        if is_edge and start + left >= edit.end and limit >= column_width(line[: edit.end - start]):
            return start + right, limit
    return None


def _index(line: str, column: int) -> int:
    """A wide character takes two columns, and a combining one takes none."""
    return bisect_right(range(len(line) + 1), column, key=lambda n: column_width(line[:n])) - 1


@lru_cache(maxsize=8)
def _tables(file: Source) -> dict[int, set[tuple[int, int]]]:
    """For each line of a table, the columns at which one cell ends and the next starts."""
    edges: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for numbers, own in (*_grid_tables(file), *_simple_tables(file)):
        for number in numbers:
            edges[number] |= own
    return dict(edges)


def _grid_tables(file: Source) -> Iterator[tuple[range, set[tuple[int, int]]]]:
    top, corners = 0, set[int]()
    for number, line in enumerate([*file.lines, ""], 1):
        for border in _GRID_BORDER.finditer(line):
            top, left = top or number, column_width(line[: border.start()])
            corners.update(left + n for n, mark in enumerate(border[0]) if mark == "+")
        if top and not line.rstrip().endswith(("|", "+")):
            yield range(top, number), {(corner, corner) for corner in corners}
            top, corners = 0, set()


def _simple_tables(file: Source) -> Iterator[tuple[range, set[tuple[int, int]]]]:
    """The last column has no edge, since its text may run past the border."""
    above: tuple[int, tuple[int, int]] | None = None
    for number, line in enumerate(file.lines, 1):
        if border := _SIMPLE_BORDER.search(line):
            if above and above[1] == border.span():
                gaps = re.compile(" +").finditer(line, *border.span())
                yield range(above[0] + 1, number), {gap.span() for gap in gaps}
                above = (number, border.span()) if file.line(number + 1).strip() else None
            else:
                above = number, border.span()
