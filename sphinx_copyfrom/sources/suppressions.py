"""Read the comments that turn a rule off for the next line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..core.location import Location
from .document import Suppression
from .fences import closing_index, read_fence

_WORDS = r"\s*copyfrom\s*[:：]\s*ignore\b"
COMMENT = re.compile(rf"\s*(?:<!--)?{_WORDS}(.*?)(?:-->\s*)?", re.DOTALL | re.I)
_RULES_AND_REASON = re.compile(r"\s*\[([^\]]*)\][\s:-]*(.*)", re.DOTALL)
_COMMENT_LINE = re.compile(r"^ *(?:\.\.|%|(?=<!--))(.*copyfrom.*)$", re.MULTILINE)
_SPANS_LINES = re.compile(r"\s*(\||\+[-=]|([^\w\s])\2{2})|.*\|")  # a table, or an overlined title
_CODE_DIRECTIVE = re.compile(r"\s*\.\. (code|code-block|sourcecode|doctest|\w+-table|table)::")


def read_suppression(text: str, location: Location, lines: Sequence[str]) -> Suppression:
    """`text` matches `COMMENT`. A check says later whether its rules and reason will do."""
    comment = COMMENT.fullmatch(text)
    match = _RULES_AND_REASON.fullmatch(comment[1]) if comment else None
    rules, reason = (match[1].replace(",", " ").split(), match[2].strip()) if match else ((), "")
    first = location.line + text.strip().count("\n") + 1
    while first <= len(lines) and _is_filler(lines[first - 1]):
        first += 1
    return Suppression(location, tuple(rules), reason, first, _last_line(lines, first))


def comments_in_docstring(text: str, path: str, lines: Mapping[int, int]) -> Iterator[Suppression]:
    """Each covers the whole docstring. `lines` has the file's line for each line of the text."""
    for match in _COMMENT_LINE.finditer(text):
        if COMMENT.fullmatch(match[1]):
            first, last = min(lines.values()), max(lines.values())
            place = Location(path, lines.get(text.count("\n", 0, match.start()), first))
            yield replace(read_suppression(match[1], place, ()), first=first, last=last)


def _is_filler(line: str) -> bool:
    return not line.strip() or bool(re.match(rf"\s*(\.\.|%|<!--){_WORDS}", line, re.I))


def _last_line(lines: Sequence[str], first: int) -> int:
    """No comment can stand inside a fence or a table, so one above it covers all of it."""
    opening = lines[first - 1] if first <= len(lines) else ""
    rest = ((number + 1, lines[number]) for number in range(first, len(lines)))
    fence = read_fence(opening)
    # Colons hold markup, where a comment can stand.
    if fence and fence.marks[0] != ":" and not fence.prefix.strip():
        return (closing_index(lines, first - 1, fence) or len(lines) - 1) + 1
    if _CODE_DIRECTIVE.match(opening):
        margin = " " * (len(opening) - len(opening.lstrip()) + 1)
        return next(
            (n - 1 for n, text in rest if text.strip() and not text.startswith(margin)), len(lines)
        )
    if _SPANS_LINES.match(opening) or opening.lstrip().startswith(">>>"):
        return next((n - 1 for n, text in rest if not text.strip()), len(lines))
    return first
