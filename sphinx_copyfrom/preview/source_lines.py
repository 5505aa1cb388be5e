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
            if isinstance(node, _BLOCKS) and node.source and node.line:
                attributes[_ATTRIBUTE] = f"{os.path.basename(node.source)}:{node.line}"
            return plain(node, *rest, **attributes)

        translator.starttag = starttag
        return translator

    vars(builder)["create_translator"] = create_translator


def without_source_lines(html: str) -> str:
    return re.sub(rf'( {_ATTRIBUTE}="[^"<>]*")(?=[^<>]*>)', "", html)
