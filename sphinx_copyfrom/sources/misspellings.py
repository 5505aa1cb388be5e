"""Find misspelt markers in the raw text, since they never reach the doctree."""

import re
from collections.abc import Iterator, Sequence

from .fences import read_fence
from .markers import MENTION, Stray, Target, narrowed, parse_line, parse_target

_NAME = MENTION.pattern
_REST_DIRECTIVE = re.compile(rf"\s*\.\.\s*({_NAME})\s*(:++)\s*(\S+)\s*", re.IGNORECASE)
_MYST_DIRECTIVE = re.compile(rf"\{{?\s*{_NAME}[\s}}:]+([^\s}}]+).*", re.IGNORECASE)
_FIELD = re.compile(r"\s*:copy-from:++\s*(\S+)\s*", re.IGNORECASE)
_ANY_DIRECTIVE = re.compile(r"\s*\.\. ([\w:.-]+?)\s?::(\s.*)?")


def misspelt_markers(lines: Sequence[str]) -> Iterator[tuple[int, Stray]]:
    """Yield suspect lines, numbered from 1. The caller skips valid references and code."""
    for number, line in enumerate(lines, 1):
        if MENTION.search(line) and (
            stray := _misspelling(line, lines[number - 2] if number > 1 else "")
        ):
            yield number, stray


def _misspelling(line: str, above: str) -> Stray | None:
    line = narrowed(line)
    if match := _FIELD.fullmatch(line):
        return _misspelt(match[1], "COPY-FROM: {}")
    if match := _REST_DIRECTIVE.fullmatch(line):
        commented_out = match[1].isupper() and match[2] == ":"
        return None if commented_out else _misspelt(match[3], ".. copy-from:: {}")
    fence = read_fence(line)
    if fence and not fence.prefix.strip() and (match := _MYST_DIRECTIVE.fullmatch(fence.info)):
        return _misspelt(match[1], "```{{copy-from}} {}")
    target, directive = parse_line(line), _ANY_DIRECTIVE.fullmatch(above)
    if isinstance(target, Target) and directive and line[:1].isspace():
        problem = f"the marker became an argument of the {directive[1]} directive"
        return Stray(f"inside:{directive[1]}", problem, target, "put a blank line above the marker")
    return None


def _misspelt(text: str, spelling: str) -> Stray | None:
    target = parse_target(text)
    if not isinstance(target, Target) or "." not in target.object_path:
        return None
    hint = f"write {spelling.format(target)}"
    return Stray("directive:spelling", "the copy-from directive is misspelt", target, hint)
