"""The lines that bring another file into a page: `--8<--`, `{* file *}` and `{! file !}`."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...projects.conf import Site
from ..unsaved import exists

_SCISSORS = re.compile(r"""\s*-+8<-+(?:[ \t]+(?:"(.+)"|'(.+)'))?""")
_STARRED = re.compile(r"\s*\{\*\s*(\S+).*\*\}\s*")
_BANGED = re.compile(r"\s*\{![+>-]?\s*([^\s!|]+).*!\}\s*")
_TARGET = re.compile(r"(.*?)(?::(-?\d*(?::-?\d*)?(?:,-?\d*(?::-?\d*)?)*|[A-Za-z][\w-]*))?")


class Snippet(NamedTuple):
    offset: int  # of its line, from 0
    written: str  # the file's name as the page has it
    path: str  # where the file is, or would be
    part: str = ""  # a section's name, or ranges of lines
    is_code: bool = False  # whether it is shown as code even outside a fence


def opens_a_list(line: str) -> bool:
    """Whether the lines from here to the next such line name files."""
    return bool((match := _SCISSORS.fullmatch(line)) and not any(match.groups()))


def is_snippet_line(line: str, site: Site) -> bool:
    return bool(
        (site.snippet_bases and _SCISSORS.fullmatch(line))
        or _STARRED.fullmatch(line)
        or (site.include_bases and _BANGED.fullmatch(line))
    )


def snippets_in(lines: Sequence[str], site: Site, docs: Path, page: Path) -> Iterator[Snippet]:
    def found(name: str, bases: Sequence[str]) -> str:
        own = (page.parent if base.endswith("$page_dir") else docs / base for base in bases)
        paths = [os.path.abspath((b.parent if b.is_file() else b) / name) for b in own]
        return next(filter(exists, paths), paths[0])

    is_listing = False
    for index, line in enumerate(lines):
        scissors = _SCISSORS.fullmatch(line) if site.snippet_bases else None
        if scissors and opens_a_list(line):
            is_listing = not is_listing
        elif scissors or is_listing:
            written = ((scissors[1] or scissors[2]) if scissors else line).strip()
            if written and not written.startswith(";") and (target := _TARGET.fullmatch(written)):
                yield Snippet(
                    index, target[1], found(target[1], site.snippet_bases), target[2] or ""
                )
        elif starred := _STARRED.fullmatch(line):
            bases = (os.path.dirname(site.file), *site.include_bases)
            yield Snippet(index, starred[1], found(starred[1], bases), is_code=True)
        elif site.include_bases and (banged := _BANGED.fullmatch(line)):
            yield Snippet(index, banged[1], found(banged[1], site.include_bases))


def parts_of(snippet: Snippet, lines: Sequence[str]) -> list[range]:
    """The indexes of the lines that it takes. There are none if its section is missing."""
    if not snippet.part[:1].isalpha():
        return [_numbered(text, len(lines)) for text in snippet.part.split(",")]
    mark = re.compile(rf"(?<![;-])-+8<-+\s+\[\s*(start|end)\s*:\s*{snippet.part}\s*\]")
    marks = [(n, found[1]) for n, line in enumerate(lines) if (found := mark.search(line))]
    if not marks or marks[0][1] != "start":
        return []
    return [range(marks[0][0] + 1, next((n for n, kind in marks if kind == "end"), len(lines)))]


def _numbered(text: str, count: int) -> range:
    start, _, end = text.partition(":")
    first, last = int(start.rstrip("-") or 0), int(end.rstrip("-") or -1)
    return range(count)[first - (first > 0) : max(count + 1 + last, 0) if last < 0 else last]
