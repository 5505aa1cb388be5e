"""The names in each column of a table."""

from collections.abc import Iterator

from docutils import nodes

from ..core.location import Location
from .document import ParameterName, Subject, TableColumn
from .locating import Locator
from .names import names_in, plain_text

_DASHES = {"-", "–", "—", "--"}


def read_columns(table: nodes.table, subject: Subject, locator: Locator) -> Iterator[TableColumn]:
    row_nodes = list(table.findall(nodes.row))
    if len(row_nodes) < 2 or not subject.names:
        return
    headers, *rows = cells = [[_cell(entry) for entry in row.children] for row in row_nodes]
    top, *below = (_locate(*pair, locator) for pair in zip(row_nodes, cells, strict=True))

    def names(row: list[str], location: Location, column: int) -> list[ParameterName]:
        found, start = names_in(row[column]) or (), 0
        line = locator.source(location.path).line(location.line)
        for earlier in row[:column] if found else ():  # earlier cells may hold the same name
            start = at + len(earlier) if (at := line.find(earlier, start)) >= 0 else start
        return [locator.name_in(location, name, start) for name in found]

    for column, header in enumerate(headers):
        present, absent = [], []
        for row, location in zip(rows, below, strict=True):
            if len(row) != len(headers):
                continue
            if plain_text(row[column]) in _DASHES and len(row) > 1:
                absent += names(row, location, 1 if column == 0 else column - 1)
            else:
                present += names(row, location, column)
        if present or absent:
            yield TableColumn(top, subject, plain_text(header), tuple(present), tuple(absent))


def _cell(entry: nodes.Node) -> str:
    if item := entry.next_node(nodes.list_item):  # reST reads a lone dash as an empty list
        return "" if item.children else "-"
    paragraph = entry.next_node(nodes.paragraph)
    return (paragraph.rawsource or paragraph.astext()).strip() if paragraph else ""


def _locate(row: nodes.row, cells: list[str], locator: Locator) -> Location:
    path, line = locator.rough(row.next_node(nodes.paragraph) or row)
    clues = [cell.partition("\n")[0][:30].partition("|")[0] for cell in cells]

    def holds_row(text: str) -> bool:
        return all(clue in text for clue in clues)

    found = locator.nearest(path, line, holds_row)
    if not holds_row(locator.source(path).line(found)):  # a list-table has one cell per line
        found = locator.nearest(path, line, lambda text: clues[0] in text)
    locator.taken.add((path, found))
    return locator.source(path).span(found)
