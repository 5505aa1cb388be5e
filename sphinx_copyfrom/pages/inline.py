"""The `>>>` blocks that a page holds itself."""

from __future__ import annotations

import textwrap

from docutils import nodes

from ..model import InlineBlock
from .places import Places

PYTHON_LANGUAGES = {"", "default", "python", "py", "python3", "pycon"}


def read_inline_blocks(document: nodes.document, places: Places) -> list[InlineBlock]:
    blocks = []
    for node in document.findall(nodes.FixedTextElement):
        is_code = isinstance(node, nodes.doctest_block | nodes.literal_block)
        if not is_code or isinstance(node.parent, nodes.system_message):
            continue
        text = node.astext().strip("\n")
        has_prompt = any(line.lstrip().startswith(">>>") for line in text.split("\n"))
        if has_prompt and node.get("language", "").lower() in PYTHON_LANGUAGES:
            blocks.append(InlineBlock(*places.take(node, text), text))
        elif text and node.get("language") == "directive testsetup":
            blocks.append(InlineBlock(*places.take(node, text), textwrap.indent(text, ">>> ")))
    return blocks
