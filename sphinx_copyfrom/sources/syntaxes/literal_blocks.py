"""reST's indented block, below a line that ends in `::`."""

from ..fences import LINE_PREFIX
from ..prompts import starts_with_prompt
from .text import Text


def parse(text: Text, at: int) -> int | None:
    line = text.lines[at]
    is_underline = line.lstrip().startswith(":::")
    if is_underline or not (text.is_rest(at) and line.endswith("::")):
        return None
    end = text.end_of_indent(at, len((LINE_PREFIX.match(line) or [""])[0]))
    if is_read_line_by_line(text, at, end):
        return at + 1
    text.add(range(at + 1, end), origin="literal")
    return end


def is_read_line_by_line(text: Text, at: int, end: int) -> bool:
    """In a docstring, `Examples::` or a comment often stands above prose and other blocks."""
    below = text.lines[at + 1 : end] if text.is_docstring else []
    if any(starts_with_prompt(line) or line.lstrip().startswith((".. ", "```")) for line in below):
        text.literal_until = max(text.literal_until, end)
        return True
    return False
