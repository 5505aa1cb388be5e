"""A paragraph of `>>>` prompts and their output."""

import re

from ..prompts import starts_with_prompt
from .text import Text

_CONTINUATION = re.compile(r"\s*\.\.\.(\s|$)")


def parse(text: Text, at: int) -> int | None:
    if not starts_with_prompt(text.lines[at]):
        return None
    end, above = end_of_prompts(text, at), text.lines[at - 1] if at else ""
    starts_a_block = not re.search(r"\w", above) or text.indent(at - 1) < text.indent(at)
    origin = "paragraph" if text.is_rest(at) and starts_a_block else "text"
    text.add(range(at, end), origin="literal" if at < text.literal_until else origin)
    return end


def end_of_prompts(text: Text, at: int) -> int:
    """In a docstring, ragged output and a statement with a blank line in it belong to them too."""
    lines, margin = text.lines, text.indent(at)
    while at < len(lines) and at not in text.closing_fences:
        if not lines[at]:
            following = text.next_filled(at)
            if not (
                text.is_docstring and _CONTINUATION.match("".join(lines[following : following + 1]))
            ):
                break
            at = following
        else:
            is_outside = text.indent(at) < margin and not starts_with_prompt(lines[at])
            if is_outside and (not text.is_docstring or text.starts_markup(at)):
                break
        at += 1
    return at
