"""Read the `::: lib.name` lines of mkdocstrings, which are no Markdown to our parser."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from .fences import closing_index, read_fence
from .names import NAME

_LINE = re.compile(rf"(\s*)(?:#{{1,6}} *)?::: ?({NAME})\s*")
_MEMBERS = re.compile(r"^\s*members:(.*(?:\n\s*- .*)*)", re.MULTILINE)
_SUBMODULES = re.compile(r"^\s*show_submodules:\s*(true|yes)", re.MULTILINE | re.IGNORECASE)


class Insertion(NamedTuple):
    path: str
    members: list[str] | None  # None if it does not choose
    with_submodules: bool


def read_mkdocstrings(lines: Sequence[str]) -> Iterator[Insertion]:
    at = 0
    while at < len(lines):
        if match := _LINE.fullmatch(lines[at]):
            options = _indented(lines[at + 1 :], len(match[1]))
            yield Insertion(match[2], _members(options), bool(_SUBMODULES.search(options)))
        elif (fence := read_fence(lines[at])) and fence.marks[0] != ":":
            at = closing_index(lines, at, fence) or len(lines)
        elif lines[at].lstrip().startswith("<!--"):
            at = next((n for n in range(at, len(lines)) if "-->" in lines[n]), at)
        at += 1


def _indented(lines: Sequence[str], margin: int) -> str:
    return "\n".join(takewhile(lambda line: not line[: margin + 1].strip(), lines))


def _members(options: str) -> list[str] | None:
    match = _MEMBERS.search(options)
    words = re.findall(r"\w+", re.sub("#.*", "", match[1])) if match else ["null"]
    switch = " ".join(words).lower()
    return None if switch in ("null", "true", "yes") else [] if switch in ("false", "no") else words
