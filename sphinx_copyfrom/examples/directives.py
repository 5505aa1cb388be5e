"""Read `# doctest:` comments."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from ..core.settings.values import DOCTEST_FLAGS
from ..core.wording import did_you_mean

_OTHER_SKIPS = {"REMOTE_DATA": "it needs remote data", "SKIPBLOCK": "marked SKIPBLOCK"}
_NAMES = ("SKIP", "REQUIRES", "TIMEOUT", "SOLO", "TOLERANCE", *_OTHER_SKIPS, *DOCTEST_FLAGS)
_PLATFORMS = ("linux", "darwin", "win32", "posix", "nt", "cpython", "pypy")
_CONDITION = re.compile(
    r"--[\w-]+|env:\w+([=!]=.*)?|module:\w+(\.\w+)*|" + "|".join(_PLATFORMS) + "|py[23]"
)
_INTRODUCTION = re.compile(r"#\s*(?:x?doctest|xdoc)\s*:")
_HEAD = re.compile(r"[\s,]*([+-]?)\s*(\w+)\s*")
_QUOTED_ARGUMENT = re.compile(r"""\(\s*(['"]).*?\1\s*\)""")
_TYPE_COMMENT = re.compile(r"#\s*type\s*:[^#]*")


class BadDirective(Exception):
    pass


@dataclass(frozen=True)
class Directive:
    name: str
    on: bool
    argument: str


@dataclass(frozen=True)
class Options:
    """The directives in force. `flags` holds the stdlib's, as `+NAME` or `-NAME`."""

    skip: str | None = None
    requires: tuple[str, ...] = ()
    tolerance: float | None = None
    flags: tuple[str, ...] = ()

    def after(self, directive: Directive) -> Self:
        name, on = directive.name, directive.on
        if name == "SKIP":
            return replace(self, skip=(directive.argument or "marked SKIP") if on else None)
        if name in _OTHER_SKIPS:
            return replace(self, skip=_OTHER_SKIPS[name] if on else None)
        if name == "REQUIRES":
            named = _conditions(directive)
            kept = tuple(c for c in self.requires if (on or named) and c not in named)
            return replace(self, requires=kept + named if on else kept)
        if name == "TOLERANCE":
            return replace(self, tolerance=number(directive, 0, 1) if on else None)
        if name in DOCTEST_FLAGS:
            others = [flag for flag in self.flags if flag[1:] != name]
            return replace(self, flags=(*others, f"{'+' if on else '-'}{name}"))
        return self


def read_directives(comment: str) -> list[Directive]:
    return [directive for directive, _, _ in _spans(comment)]


def without_tool_comments(comment: str) -> str:
    """The comment less its `# doctest:` and `# type:` parts."""
    try:
        spans = {start: end for _, start, end in _spans(comment)}
    except BadDirective:
        spans = {}
    for match in reversed(list(_INTRODUCTION.finditer(comment))):
        following = comment.find("#", spans.get(match.start(), match.end()))
        comment = comment[: match.start()] + (comment[following:] if following >= 0 else "")
    return _TYPE_COMMENT.sub("", comment).rstrip()


def _spans(comment: str) -> Iterator[tuple[Directive, int, int]]:
    """Each directive, with the start of its `# doctest:` and its own end."""
    at = 0
    while introduction := _INTRODUCTION.search(comment, at):
        at = introduction.end()
        while comment[at:].strip(" ,:\t")[:1] not in ("", "#"):
            directive, at = _read_one(comment, at)
            yield directive, introduction.start(), at


def _read_one(comment: str, at: int) -> tuple[Directive, int]:
    head = _HEAD.match(comment, at)
    if not head:
        raise BadDirective(f"cannot read {comment[at:].strip()!r} as a directive, such as +SKIP")
    name, at, argument = head[2].upper(), head.end(), ""
    if name not in _NAMES:
        raise BadDirective(f"unknown directive {head[2]!r}; {did_you_mean(name, _NAMES)}")
    if comment.startswith("(", at):
        end = _closing_bracket(comment, at)
        argument, at = comment[at + 1 : end - 1], end
    elif name == "SKIP" and not re.match(r"$|[+,#]|-[A-Z_]{4}", comment[at:]):
        argument, at = comment[at:].lstrip(":- "), len(comment)  # the words after it are its reason
    return Directive(name, head[1] != "-", argument.strip().strip("'\"")), at


def _closing_bracket(comment: str, at: int) -> int:
    if quoted := _QUOTED_ARGUMENT.match(comment, at):
        return quoted.end()
    depth = 0
    for end, character in enumerate(comment[at:], at + 1):
        depth += (character == "(") - (character == ")")
        if not depth:
            return end
    raise BadDirective(f"a directive lacks its closing bracket: {comment[at:]}")


def _conditions(directive: Directive) -> tuple[str, ...]:
    parts = (
        re.sub(r"\s*(:|[=!]=)\s*", r"\1", p.strip(" '\"")) for p in directive.argument.split(",")
    )
    conditions = tuple(part.lower() if part.isalnum() else part for part in parts if part)
    bad = [condition for condition in conditions if not _CONDITION.fullmatch(condition)]
    if bad or (directive.on and not conditions):
        raise BadDirective(
            f"REQUIRES({directive.argument}) is not understood; "
            f"write env:NAME, module:name or one of {', '.join(_PLATFORMS)}"
        )
    return conditions


def number(directive: Directive, least: float, below: float = math.inf) -> float:
    try:
        value = float(directive.argument)
    except ValueError:
        value = math.nan
    if not least <= value < below:
        limits = f"from {least:g}" + (f" to below {below:g}" if below < math.inf else " up")
        raise BadDirective(f"{directive.name}({directive.argument}) needs a number {limits}")
    return value
