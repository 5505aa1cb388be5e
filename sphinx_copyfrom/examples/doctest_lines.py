"""Read a block's lines by doctest's rules, under which only the prompts shape a statement."""

import re
from collections.abc import Iterator, Sequence

from .lexing import State, scan
from .lines import Line, Role, is_directive

_FIRST = re.compile(r">>>(?!>)")
_LATER = re.compile(r" *\.\.\.")
_WELL_FORMED = re.compile(r"(>>>|\.\.\.)( |$)")


class BadPrompt(Exception):
    pass


def without_prose(lines: Sequence[str]) -> tuple[str, ...]:
    """Blank out what doctest takes for prose: all from a blank line to the next prompt."""
    kept, margin = [], None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if _FIRST.match(line, indent):
            margin = indent
        elif not line.strip():
            margin = None
        kept.append("" if margin is None else line[min(margin, indent) :])
    return tuple(kept)


def classify_as_doctest(lines: Sequence[str]) -> Iterator[Line]:
    """Raises `BadPrompt` in place of a line that doctest refuses."""
    lines = without_prose([line.expandtabs() for line in lines])
    at, is_compared = 0, False
    while at < len(lines):
        end = at + 1
        if _FIRST.match(lines[at]):
            while end < len(lines) and _LATER.match(lines[end]):
                end += 1
            has_code = any(line[3:].strip()[:1] not in ("", "#") for line in lines[at:end])
            yield from _source(lines[at:end], has_code)
            # doctest ignores the text below a comment.
            is_compared = has_code or is_directive(lines[at][3:])
        else:
            yield (
                Line(Role.OUTPUT, code=lines[at]) if lines[at] and is_compared else Line(Role.BLANK)
            )
        at = end


def _source(lines: Sequence[str], has_code: bool) -> Iterator[Line]:
    state = State()
    for number, line in enumerate(lines):
        if line.startswith(" "):
            raise BadPrompt("its ... is not level with the >>> above it")
        if not _WELL_FORMED.match(line):
            raise BadPrompt(f"there is no space after {line[:3]}")
        code = line[4:]
        state, column = scan(code, state)
        role = Role.COMMENT if not has_code else Role.MORE if number else Role.START
        yield Line(role, line[:4], code[:column], code[column:])
