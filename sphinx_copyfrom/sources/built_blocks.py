"""The code blocks in Sphinx's tree of a page, which hooks and extensions may have changed."""

import doctest
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes

from ..core.location import Location
from .document import PageBlock
from .nodes import REQUEST
from .shown_docstrings import DocstringPlace

IN_A_DOCSTRING = "docstring of "  # autodoc puts this in the `source` of the nodes that it makes
RUN = "copyfrom_run"  # the Python attribute that ties such a node to its `AutodocRun`
CONTENT = "copyfrom_content"  # the one with the words that the page has in that directive


def read_built_blocks(tree: nodes.document) -> Iterator[PageBlock]:
    """Without those of docstrings, references and `literalinclude`, which have their own checks."""
    for node in tree.findall(nodes.TextElement):
        if text := _own_code(node):
            yield _block(node, text, Location(os.path.abspath(tree["source"]), 1))


def docstring_places(tree: nodes.document) -> Iterator[DocstringPlace]:
    """Of each object that autodoc shows, in the order of the page."""
    blocks, seen = 0, set()
    for node in tree.findall(nodes.Element):
        blocks += bool(_own_code(node))
        _, in_docstring, source = str(node.source).rpartition(IN_A_DOCSTRING)
        run = getattr(node, RUN, -1)
        if node.tagname == "desc_signature" and node is node.parent[0] and run >= 0:
            yield DocstringPlace(run, re.split(r"[^\w.]", node.rawsource)[0], blocks)
        elif in_docstring and (run, source) not in seen and _is_loose_text(node, run):
            seen.add((run, source))
            yield DocstringPlace(run, source, blocks)


def _is_loose_text(node: nodes.Element, run: int) -> bool:
    """Whether no signature stands for it, as for a module's. Only text has a true source."""
    holder = node.parent
    while holder is not None and holder.tagname != "desc":
        holder = holder.parent
    has_signature = run >= 0 and getattr(holder, RUN, -1) == run
    return isinstance(node, nodes.TextElement) and bool(node.astext()) and not has_signature


def _own_code(node: nodes.Element) -> str:
    is_code = isinstance(node, nodes.literal_block | nodes.doctest_block)
    if not (is_code or "testnodetype" in node) or REQUEST in node:
        return ""
    is_foreign = IN_A_DOCSTRING in str(node.source) or "source" in node
    if is_foreign or isinstance(node.parent, nodes.system_message):
        return ""
    text = str(node.get("test") or node.rawsource or node.astext()).strip("\n")
    # Older versions of docutils give some blocks of a docstring the page as their source.
    content = getattr(node, CONTENT, None)
    is_own = content is None or " ".join(text.split()) in content
    return text if text.strip() and is_own else ""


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
