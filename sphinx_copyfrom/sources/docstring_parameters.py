"""Read what a Google, NumPy or reST docstring says of each parameter.

Napoleon and Griffe keep no line numbers, so this reads the lines itself.
"""

import re
import textwrap
from collections.abc import Iterator

from ..core.location import Location
from .docstrings import find_blocks
from .document import ParameterDescription, Subject
from .names import FIELD, TYPE_FIELD, bullet_names, names_in, parameters_heading, split_entry

_UNDERLINE = re.compile(r"\s*([-=~^])\1{2,}")
_FIELD_LINE = re.compile(r"\s*:((?:[^:`\\]|\\.|:[\w:]+:`[^`]*`)+):(?:\s+(.*))?")
_NAME = r"(?:\\?\*){0,2}`{0,2}[A-Za-z_]\w*`{0,2}"
_NAMES = rf"{_NAME}(?:\s*,\s*{_NAME})*"
_NUMPY_ENTRY = re.compile(rf"({_NAMES})\s*(?::\s*(.*))?")
_GOOGLE_ENTRY = re.compile(rf"({_NAMES})\s*(?:\(.*\)\s*)?[:：](?!:)")
_HEADING = re.compile(r"[A-Z][a-z]{3,}( \w+)?:")  # such as "Returns:", even if it is indented
_BULLET = re.compile(r"[-*+]\s+")
# Words that stand alone in a list, or before a colon, and are no parameters.
_NO_NAME = re.compile(
    r"None|TODO|Attributes|Default|Examples?|Notes?|NOTE|Raises|Returns?|Usage|Warnings?|Warns"
    r"|WARNING|Yields?|https?"
)


def read_descriptions(docstring: str, subject: Subject) -> list[ParameterDescription]:
    """Their locations have no path, and count the docstring's lines from 0."""
    lines = [line.rstrip() for line in docstring.split("\n")]
    for block in find_blocks(docstring):
        for number in block.numbers:
            lines[number] = ""
    found = [*_sections(lines, subject), *_fields(lines, subject)]
    return sorted(found, key=lambda description: description.location)


def _sections(lines: list[str], subject: Subject) -> Iterator[ParameterDescription]:
    for at, line in _outer_lines(lines):
        if not parameters_heading(line):
            continue
        if _is_underlined(lines, at):
            yield from _entries(lines, at + 2, subject, _indent(line), is_numpy=True)
        elif line.endswith((":", "：")) and not line.endswith("::"):
            # On the docstring's first line, a heading has lost its indent.
            yield from _entries(lines, at + 1, subject, _indent(line) + bool(at), is_numpy=False)


def _outer_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """What is indented below other text, such as a callback's own list, is about something else."""
    margin: int | None = None
    for at, line in enumerate(lines):
        if line and (margin is None or _indent(line) <= margin):
            # Some docstrings indent all their sections below the summary.
            is_prose = not line.endswith(":") and not _FIELD_LINE.fullmatch(line)
            is_open = is_prose and not any(lines[at + 1 : at + 2]) and ".. " not in line
            margin = None if is_open else _indent(line)
            yield at, line


def _entries(
    lines: list[str], at: int, subject: Subject, least: int, *, is_numpy: bool
) -> Iterator[ParameterDescription]:
    """Those of the section whose text starts at this line, with an indent of `least` or more."""
    at = next((n for n in range(at, len(lines)) if lines[n]), len(lines))
    margin = _indent(lines[at]) if at < len(lines) else 0
    while at < len(lines) and _indent(lines[at]) >= least and not _is_underlined(lines, at):
        head, end = lines[at].strip(), _end_of_entry(lines, at)
        if head.endswith(":") and (parameters_heading(head) or _HEADING.fullmatch(head)):
            return
        body = _body(lines, at, end)
        if _indent(lines[at]) <= margin and (entry := _entry(head, body, is_numpy)):
            names, kind, text = entry
            if not _NO_NAME.fullmatch(names[0]):
                location = Location("", at, end_line=end - 1)
                yield ParameterDescription(location, subject, tuple(names), kind, text.strip())
        at = next((n for n in range(end, len(lines)) if lines[n]), len(lines))


def _entry(head: str, body: str, is_numpy: bool) -> tuple[list[str], str, str] | None:
    """The names, the type and the text."""
    if bullet := _BULLET.match(head):
        head = head[bullet.end() :]
        names = bullet_names(head)
    elif is_numpy and (match := _NUMPY_ENTRY.fullmatch(head)):
        names = names_in(match[1]) if body or match[2] else None  # a lone word may be prose
        return (names, match[2] or "", body) if names else None
    else:
        # A long type may go on in the next line.
        is_open = head.count("(") > head.count(")")
        match = _GOOGLE_ENTRY.match(" ".join([head, *body.split()]) if is_open else head)
        names = match and names_in(match[1])
    return (names, *split_entry(f"{head}\n{body}", names)) if names else None


def _fields(lines: list[str], subject: Subject) -> Iterator[ParameterDescription]:
    fields = []
    for at, line in _outer_lines(lines):
        if match := _FIELD_LINE.fullmatch(line):
            end = _end_of_entry(lines, at)
            text = f"{match[2] or ''}\n{_body(lines, at, end)}".strip()
            fields.append((match[1].strip(), text, Location("", at, end_line=end - 1)))
    types = {m["name"]: (text, at) for label, text, at in fields if (m := TYPE_FIELD.match(label))}
    for label, text, location in fields:
        if (match := FIELD.fullmatch(label)) and (names := names_in(match["name"])):
            own = ParameterDescription(
                location, subject, tuple(names), (match["type"] or "").strip(), text
            )
            yield own.with_type(*types[match["name"]]) if match["name"] in types else own


def _end_of_entry(lines: list[str], at: int) -> int:
    end = at + 1
    for number in range(at + 1, len(lines)):
        if lines[number]:
            if _indent(lines[number]) <= _indent(lines[at]):
                break
            end = number + 1
    return end


def _body(lines: list[str], at: int, end: int) -> str:
    return textwrap.dedent("\n".join(lines[at + 1 : end]))


def _is_underlined(lines: list[str], at: int) -> bool:
    return any(map(_UNDERLINE.fullmatch, lines[at + 1 : at + 2]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
