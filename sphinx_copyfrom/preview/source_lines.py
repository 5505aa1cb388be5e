"""Make each block of a built page say which line it came from, so that a finding can be placed."""

import os
import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.builders import Builder

_ATTRIBUTE = "data-copyfrom-at"
# Other nodes often have only the line at which the parser happened to stand.
_BLOCKS = (
    addnodes.desc_signature,
    nodes.doctest_block,
    nodes.image,
    nodes.line,
    nodes.literal_block,
    nodes.math_block,
    nodes.paragraph,
    nodes.rubric,
    nodes.term,
    nodes.title,
)


def record_source_lines(builder: Builder) -> None:
    """Gives `<p data-copyfrom-at="page.rst:12">`."""
    create = builder.create_translator

    def create_translator(*arguments: Any) -> Any:
        translator: Any = create(*arguments)
        plain = translator.starttag

        def starttag(node: Any, *rest: Any, **attributes: Any) -> Any:
            if isinstance(node, _BLOCKS):
                placed = node if node.line else _table_around(node)
                if placed.source and placed.line:
                    attributes[_ATTRIBUTE] = f"{os.path.basename(placed.source)}:{placed.line}"
            return plain(node, *rest, **attributes)

        translator.starttag = starttag
        return translator

    vars(builder)["create_translator"] = create_translator


def _table_around(node: nodes.Element) -> nodes.Element:
    """Older versions of MyST give a line to a table, but none to its cells."""
    holder = node
    while holder.parent is not None and not isinstance(holder, nodes.table):
        holder = holder.parent
    return holder if isinstance(holder, nodes.table) else node


def without_source_lines(html: str) -> str:
    return re.sub(rf'( {_ATTRIBUTE}="[^"<>]*")(?=[^<>]*>)', "", html)
