"""One file's text, decoded once. Edits change no other byte of it."""

import codecs
import re
import tokenize
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Self

from ..core.location import Location
from .unsaved import open_bytes

_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, order=True)
class Edit:
    """Offsets are in `Source.text`."""

    start: int
    end: int
    text: str

    def collides(self, other: Self) -> bool:
        overlap = self.start < other.end and other.start < self.end
        return self != other and (overlap or self.start == other.start)


class Source:
    """`text` has no byte-order mark, and its lines end in a line feed. Lines count from 1."""

    def __init__(self, path: Path, data: bytes, encoding: str, errors: str = "strict") -> None:
        self.path, self.data = path, data
        self.encoding = _without_mark_handling(encoding, data)
        decoded = data.decode(self.encoding, errors)
        self._mark = "\ufeff" if decoded.startswith("\ufeff") else ""
        self._written = decoded.removeprefix(self._mark)
        self.text = _LINE_END.sub("\n", self._written)

    @classmethod
    def for_display(cls, path: str, encoding: str = "utf-8") -> Self:
        """To find or quote a line, for which a bad byte or a missing file is no error."""
        try:
            with open_bytes(path, encoding) as file:
                return cls(Path(path), file.read(), encoding, "replace")
        except OSError:
            return cls(Path(path), b"", encoding)

    @classmethod
    def module(cls, path: str) -> Self:
        """Like `for_display`, in the encoding that a Python file declares."""
        try:
            with open(path, "rb") as stream:
                return cls.for_display(path, tokenize.detect_encoding(stream.readline)[0])
        except (OSError, SyntaxError):
            return cls.for_display(path)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def line(self, number: int) -> str:
        """Empty outside the file."""
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def offset(self, number: int) -> int:
        return min(self._starts[min(max(number, 1), len(self._starts)) - 1], len(self.text))

    def offsets(self, place: Location) -> tuple[int, int]:
        """Where the whole lines of a place start and end."""
        return self.offset(place.line), self.offset(max(place.line, place.end_line) + 1)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def location_of(self, edit: Edit) -> Location:
        first, last = self.line_at(edit.start), self.line_at(edit.end)
        column, end_column = edit.start - self.offset(first) + 1, edit.end - self.offset(last) + 1
        return Location(str(self.path), first, column, last, end_column)

    def span(self, number: int, text: str = "", start: int = 0) -> Location:
        """Where some text starts in a line, at or after `start`. Failing that, the whole line."""
        line, (first, *more) = self.line(number), text.strip().split("\n")
        column = find_word(line, first, start) if first else -1
        if column < 0:
            column, first = len(indent_of(line)), line.strip()
        last = min(number + len(more), max(len(self.lines), number))
        end = column + len(first) if last == number else len(self.line(last).rstrip())
        return Location(str(self.path), number, column + 1, last, end + 1)

    def replace_lines(self, first: int, last: int, lines: Iterable[str]) -> Edit:
        return Edit(self.offset(first), self.offset(last) + len(self.line(last)), "\n".join(lines))

    def text_after(self, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
        """With `start` and `end`, only that part of the text, which must hold the edits."""
        moved = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
        return _spliced(self.text[start:end], moved)

    def data_after(self, edits: Iterable[Edit]) -> bytes:
        """New lines end as those around them do. Raises `UnicodeEncodeError`."""
        pairs = [pair.start() - n for n, pair in enumerate(re.finditer("\r\n", self._written))]

        def as_written(edit: Edit) -> Edit:
            start, end = (at + bisect_left(pairs, at) for at in (edit.start, edit.end))
            own = _LINE_END.search(self._written, start) or _LINE_END.search(self._written)
            return Edit(start, end, edit.text.replace("\n", own[0] if own else "\n"))

        return (self._mark + _spliced(self._written, map(as_written, edits))).encode(self.encoding)


def _without_mark_handling(encoding: str, data: bytes) -> str:
    """The same codec, but one that neither drops a byte-order mark nor adds one of its own."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return f"{name}-be" if data.startswith("\ufeff".encode(f"{name}-be")) else f"{name}-le"
    return "utf-8" if name == "utf-8-sig" else encoding


def find_word(line: str, text: str, start: int) -> int:
    """Like `str.find`, but `a` is not found inside `param`."""
    while (at := line.find(text, start)) >= 0:
        neighbours = line[at - 1 : at] + line[at + len(text) : at + len(text) + 1]
        if not any(c.isascii() and c.isalnum() for c in neighbours):
            break
        start = at + 1
    return at


def _spliced(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in sorted(set(edits)):
        assert done <= edit.start <= edit.end
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*parts, text[done:]])


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
