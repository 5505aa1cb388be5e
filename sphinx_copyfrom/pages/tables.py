"""The names in each column of a table. The settings say later which columns are claims."""

from __future__ import annotations

from collections.abc import Iterator

from docutils import nodes

from ..model import Claim, Item
from .names import names_in, undressed
from .places import Places

_DASHES = {"-", "–", "—", "--"}


def table_claims(table: nodes.table, subjects: tuple[str, ...], places: Places) -> Iterator[Claim]:
    row_nodes = list(table.findall(nodes.row))
    if len(row_nodes) < 2 or not subjects:
        return
    headers, *rows = cells = [[_cell(entry) for entry in row.children] for row in row_nodes]
    top, *below = (_place(*pair, places) for pair in zip(row_nodes, cells, strict=True))
    for column, header in enumerate(headers):
        items = []
        for row, (_, line) in zip(rows, below, strict=True):
            if len(row) != len(headers):
                continue
            if undressed(row[column]) in _DASHES and len(row) > 1:
                beside = names_in(row[1 if column == 0 else column - 1]) or ()
                items += [Item(name, line, denied=True) for name in beside]
            else:
                items += [Item(name, line) for name in names_in(row[column]) or ()]
        if items:
            yield Claim("table", *top, subjects, undressed(header), items=tuple(items))


def _cell(entry: nodes.Node) -> str:
    if item := entry.next_node(nodes.list_item):  # reST reads a lone dash as an empty list
        return "" if item.children else "-"
    paragraph = entry.next_node(nodes.paragraph)
    return (paragraph.rawsource or paragraph.astext()).strip() if paragraph else ""


def _place(row: nodes.row, cells: list[str], places: Places) -> tuple[str, int]:
    path, line = places.rough(row.next_node(nodes.paragraph) or row)
    clues = [cell.partition("\n")[0][:30].partition("|")[0] for cell in cells]

    def holds_row(text: str) -> bool:
        return all(clue in text for clue in clues)

    found = places.nearest(path, line, holds_row)
    if not holds_row("".join(places.lines(path)[found - 1 : found])):  # a line for each cell
        found = places.nearest(path, line, lambda text: clues[0] in text)
    places.taken.add((path, found))
    return path, found
