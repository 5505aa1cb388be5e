"""Find code in plain lines, as doctest, Sybil and pytest-examples do. Each syntax has a parser.

Those tools use no markup parser, so they also see comments, and the indented fences of MkDocs. We
read docstrings this way, since they mix markups and are often not quite valid in any. To a page we
add what its markup parser passed over.
"""

from collections.abc import Sequence
from importlib import import_module

from ..document import TextBlock
from .text import Markup, Parser, Text

# Each of these modules has a function `parse`. The first that recognises a line reads it.
_MODULES = [
    "prompts",
    "includes",
    "plugin_markers",
    "directives",
    "comments",
    "fences",
    "literal_blocks",
]
_PARSERS: list[Parser] = [import_module(f"{__name__}.{name}").parse for name in _MODULES]


def scan_blocks(lines: Sequence[str], markup: Markup) -> list[TextBlock]:
    text, at = Text(lines, markup), 0
    while at < len(lines):
        is_blank = not text.lines[at] or at in text.closing_fences
        ends = () if is_blank else (parse(text, at) for parse in _PARSERS)
        at = next(filter(None, ends), at + 1)
    return text.blocks
