"""The code blocks in Sphinx's tree of a page, which hooks and extensions may have changed."""

import doctest
import os
from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes

from ..core.location import Location
from .document import PageBlock
from .nodes import REQUEST

IN_A_DOCSTRING = "docstring of "  # autodoc puts this in the `source` of the nodes that it makes


def read_built_blocks(tree: nodes.document) -> Iterator[PageBlock]:
    """Without those of docstrings, references and `literalinclude`, which have their own checks."""
    for node in tree.findall(nodes.TextElement):
        is_code = isinstance(node, nodes.literal_block | nodes.doctest_block)
        if not (is_code or "testnodetype" in node) or REQUEST in node:
            continue
        is_foreign = IN_A_DOCSTRING in str(node.source) or "source" in node
        text = str(node.get("test") or node.rawsource or node.astext()).strip("\n")
        if text.strip() and not is_foreign and not isinstance(node.parent, nodes.system_message):
            yield _block(node, text, Location(os.path.abspath(tree["source"]), 1))


def _block(node: nodes.Element, text: str, location: Location) -> PageBlock:
    lines, language = tuple(text.split("\n")), node.get("language", "")
    block = PageBlock(lines=lines, language=language, location=location, is_generated=True)
    if "testnodetype" not in node:
        is_paragraph = isinstance(node, nodes.doctest_block)
        return replace(block, origin="paragraph" if is_paragraph else "literal")
    chosen: dict[int, bool] = node.get("options", {})
    flags = [
        "-+"[chosen[bit]] + name
        for name, bit in doctest.OPTIONFLAGS_BY_NAME.items()
        if bit in chosen
    ]
    attributes = {"options": ", ".join(flags), "skipif": node.get("skipif")}
    return replace(
        block,
        origin="directive",
        directive=node["testnodetype"],
        argument=", ".join(node["groups"]),
        attributes=tuple((name, value) for name, value in attributes.items() if value),
    )
