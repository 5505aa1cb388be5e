"""Read the `::: lib.name` lines of mkdocstrings, which shows that object's docstrings."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ..fences import closing_index, read_fence
from ..names import NAME

_LINE = re.compile(rf"(\s*)(?:#{{1,6}} *)?::: ?({NAME})\s*")
_MEMBERS = re.compile(r"^\s*:?members:(\s*\[[^\]]*\]|.*(?:\n\s*(?:[-#].*)?)*)", re.MULTILINE)
_SUBMODULES = re.compile(r"^\s*show_submodules:\s*(true|yes)", re.MULTILINE | re.IGNORECASE)


class Insertion(NamedTuple):
    path: str
    members: list[str] | None  # None if it does not choose
    with_submodules: bool
    options: list[str]  # the lines below it


def insertion_at(lines: Sequence[str], at: int) -> Insertion | None:
    if not (match := _LINE.fullmatch(lines[at])):
        return None
    below = (lines[n] for n in range(at + 1, len(lines)))
    options = list(takewhile(lambda line: not line[: len(match[1]) + 1].strip(), below))
    text = "\n".join(options)
    return Insertion(match[2], _members(text), bool(_SUBMODULES.search(text)), options)


def read_mkdocstrings(lines: Sequence[str]) -> Iterator[Insertion]:
    at = 0
    while at < len(lines):
        if insertion := insertion_at(lines, at):
            yield insertion
        elif (fence := read_fence(lines[at])) and fence.marks[0] != ":":
            at = closing_index(lines, at, fence) or len(lines)
        elif lines[at].lstrip().startswith("<!--"):
            at = next((n for n in range(at, len(lines)) if "-->" in lines[n]), at)
        at += 1


def _members(options: str) -> list[str] | None:
    match = _MEMBERS.search(options)
    words = re.findall(r"\w+", re.sub("#.*", "", match[1])) if match else []
    switch = " ".join(words).lower()
    if switch in ("null", "true", "yes") or not (words or (match and "[" in match[1])):
        return None
    return [] if switch in ("false", "no") else words
