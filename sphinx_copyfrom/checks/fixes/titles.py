"""Find titles in a page's text, and fit the underline of an edited title."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from docutils.utils import column_width

from ...sources.fences import fence_stacks, read_fence
from ...sources.source import Edit, Source, indent_of

_ADORNMENT = re.compile(r"([ \t]*)([!-/:-@\[-`{-~])\2+[ \t]*")
_HASHES = re.compile(r"#{1,6} ")


def is_title(file: Source, number: int) -> bool:
    return bool(_HASHES.match(file.line(number)) or _underline(file, number))


def _underline(file: Source, number: int) -> re.Match[str] | None:
    """The quotes that close a docstring are none, and nor is a fence or a rule in Markdown."""
    line, under = file.line(number), _ADORNMENT.fullmatch(file.line(number + 1))
    if not (under and line.strip()) or _HASHES.match(line) or read_fence(line):
        return None
    if file.path.suffix == ".md":
        return under if under[2] in "=-" and not re.match(r"\s|[-*+>] |\d+\. ", line) else None
    return None if file.path.suffix == ".py" else under


def title_above(file: Source, number: int) -> int | None:
    titles = _titles(file)
    return titles[at - 1] if (at := bisect_left(titles, number)) else None


@lru_cache(maxsize=8)
def _titles(file: Source) -> list[int]:
    """Their lines. A comment in a Markdown code block only looks like a title."""
    is_rest, titles = file.path.suffix in (".rst", ".txt", ".inc"), []
    fences_above = [[], *fence_stacks(file.lines)]
    for number, line in enumerate(file.lines, 1):
        if is_title(file, number) and not indent_of(line):
            fences = [] if is_rest and not _HASHES.match(line) else fences_above[number - 1]
            if all(fence.info.startswith("{") and "code" not in fence.info for fence in fences):
                titles.append(number)
    return titles


def with_underlines(file: Source, edits: Iterable[Edit]) -> list[Edit]:
    """Add the edits that resize the underline and the overline of each edited title."""
    by_line = defaultdict(list)
    for edit in edits:
        by_line[file.line_at(edit.start)].append(edit)
    return [e for number, own in by_line.items() for e in (*own, *_resized(file, number, own))]


def _resized(file: Source, number: int, edits: list[Edit]) -> Iterator[Edit]:
    old, start, under = file.line(number), file.offset(number), _underline(file, number)
    if not under or max(edits).end > start + len(old):
        return
    new = file.text_after(edits, start, start + len(old))
    margin, mark, length = under[1], under[2], len(under[0].strip())
    inset = len(indent_of(old)) - len(margin)  # an inset title is centred
    was, now = (column_width(text[len(margin) :].rstrip()) + inset for text in (old, new))
    if now == was or was < length >= now:  # keep an underline that was longer on purpose
        return
    has_overline = file.line(number - 1).rstrip() == under[0].rstrip()
    for line in (number + 1, number - 1) if has_overline else (number + 1,):
        start = file.offset(line) + len(margin)
        yield Edit(start, start + length, mark * now)
