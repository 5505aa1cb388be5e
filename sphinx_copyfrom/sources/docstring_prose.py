"""The paragraphs of a docstring, at their places in its source file."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..core.location import NOWHERE, Location
from .docstrings import find_blocks
from .document import Paragraph
from .markers import MENTION
from .source import Source, indent_of

_VERSION_NOTE = re.compile(
    r"\s*(\.\. (version-?\w+|deprecated)::|!!! (deprecated|note .*[Cc]hanged))"
)
_STARTS_AN_ITEM = re.compile(r"\s*(:\w[^:`]*:\s|[-*+] |\.\. )")


def docstring_paragraphs(
    text: str, numbers: Sequence[int], file: Source, module: str, holder: str
) -> Iterator[Paragraph]:
    """`numbers` has the file's line for each line of the text."""
    lines = ["" if MENTION.search(line) else line for line in text.split("\n")]
    for block in find_blocks(text):
        for index in block.numbers:
            lines[index] = ""
    for (_, is_note), group in groupby(
        zip(_parts(lines), enumerate(lines), strict=True), lambda p: p[0]
    ):
        if own := [(index, line) for _, (index, line) in group if line.strip()]:
            starts = tuple(_start(line, file, numbers[index]) for index, line in own)
            joined = "\n".join(line for _, line in own)
            yield Paragraph(joined, starts, module, holder, "past" if is_note else "present")


def _parts(lines: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """For each line, the number of its paragraph, and whether it is in a note on a version."""
    number, note = 0, None
    for line in lines:
        if line.strip() and note is not None and len(indent_of(line)) <= note:
            note = None
        if note is None and _VERSION_NOTE.match(line):
            note = len(indent_of(line))
        number += bool(not line.strip() or _STARTS_AN_ITEM.match(line))
        yield number, note is not None


def _start(line: str, file: Source, number: int) -> Location:
    """A line with an escape is not written as it reads, and is left out."""
    column = file.line(number).find(line.strip())
    return Location(str(file.path), number, column + 1) if column >= 0 else NOWHERE
