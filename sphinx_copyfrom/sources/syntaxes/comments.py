"""Comments, which may hold prompts, and Sybil's markers, which are comments too."""

import re
import textwrap

from ..document import TextBlock
from .literal_blocks import is_read_line_by_line
from .text import Text

_COMMENT = re.compile(r"\s*(\.\.(?=\s|$)|%|<!---?)\s*(.*)")
_MARKER = re.compile(
    r"(?:; *)?(skip|clear-namespace|(?:invisible-)?code(?:-block)?)(?::\s*(.*)|\s*)"
)
_CAPTURE = re.compile(r"-+>\s*(\w+)\s*")
_INVISIBLE = "invisible-code-block"


def parse(text: Text, at: int) -> int | None:
    comment = _COMMENT.fullmatch(text.lines[at])
    if not comment or (is_rest := comment[1] == "..") != text.is_rest(at):
        return None
    at, end, words = _extent(text, at, comment[1], comment[2])
    marker = _MARKER.fullmatch(words)
    if marker and "code" in marker[1]:
        language = marker[2] or "none"
        text.add(range(at + 1, end), origin="comment", directive=_INVISIBLE, language=language)
    elif marker:
        text.add_marker(at, marker[1], marker[2] or "")
        return at + 1 if is_rest else end
    elif is_rest and (capture := _CAPTURE.fullmatch(words)):
        _add_capture(text, at, capture[1])
    elif is_read_line_by_line(text, at, end):
        return at + 1
    else:
        text.add(range(at + 1, end), origin="comment", language="none")
    return end


def _extent(text: Text, at: int, opener: str, words: str) -> tuple[int, int, str]:
    """The line of the comment's first words, its end, and those words. Its marks are blanked."""
    lines = text.lines
    if opener == "..":
        is_target = words.startswith(("_", "[", "|"))
        return at, at + 1 if is_target else text.end_of_indent(at, text.indent(at)), words
    below = range(at, len(lines))
    if opener == "%":
        end = next((n for n in below if not lines[n].lstrip().startswith("%")), len(lines))
        lines[at + 1 : end] = [line.replace("%", " ", 1).rstrip() for line in lines[at + 1 : end]]
        return at, end, words
    end = next((n + 1 for n in below if "-->" in lines[n]), len(lines))
    lines[end - 1], words = (re.sub(r"\s*-*-->.*", "", own) for own in (lines[end - 1], words))
    if not words and at + 1 < end and _MARKER.fullmatch(lines[at + 1].strip()):
        return at + 1, end, lines[at + 1].strip()
    return at, end, words


def _add_capture(text: Text, at: int, name: str) -> None:
    """Sybil's `.. -> name` puts the text of the block above it in a variable."""
    above = (n for n in reversed(range(at)) if text.lines[n] and text.indent(n) <= text.indent(at))
    captured = textwrap.dedent("\n".join(text.lines[next(above, -1) + 1 : at])).strip() + "\n"
    text.blocks.append(
        TextBlock(
            lines=(f"{name} = {captured!r}",),
            start=at,
            numbers=(at,),
            origin="comment",
            directive=_INVISIBLE,
            language="python",
        )
    )
