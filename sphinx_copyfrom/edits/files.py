"""A text file that can be edited without changing any other byte of it."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import stat
import tempfile
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

_MARKS = {
    "utf-8-sig": {codecs.BOM_UTF8: "utf-8", b"": "utf-8"},
    "utf-8": {codecs.BOM_UTF8: "utf-8"},
    "utf-16": {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"},
    "utf-32": {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be"},
}
_LINE_END = re.compile(r"\r\n?|\n")


class Refusal(Exception):
    """Why something is left alone."""


@dataclass(frozen=True, order=True)
class Edit:
    """Offsets are in `SourceFile.text`."""

    start: int
    end: int
    text: str

    def collides(self, other: Edit) -> bool:
        overlap = self.start < other.end and other.start < self.end
        return self != other and (overlap or self.start == other.start)


class SourceFile:
    """`text` has no byte-order mark, and its lines end in a line feed. Lines count from 1."""

    def __init__(self, path: Path, data: bytes, encoding: str) -> None:
        self.path, self.data = path, data
        marks = _MARKS.get(codecs.lookup(encoding).name, {})
        self._mark = next((mark for mark in marks if data.startswith(mark)), b"")
        self.encoding = marks.get(self._mark, encoding)
        try:
            self._written = data[len(self._mark) :].decode(self.encoding)
            is_faithful = self._mark + self._written.encode(self.encoding) == data
        except UnicodeError:
            raise Refusal(f"the file is not valid {self.encoding}") from None
        if not is_faithful:
            raise Refusal(f"saving the file as {self.encoding} would change other bytes of it")
        self.text = _LINE_END.sub("\n", self._written)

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

    def replace_lines(self, first: int, last: int, lines: Iterable[str]) -> Edit:
        return Edit(self.offset(first), self.offset(last) + len(self.line(last)), "\n".join(lines))

    def text_after(self, edits: Iterable[Edit]) -> str:
        return _spliced(self.text, edits)

    def data_after(self, edits: Iterable[Edit]) -> bytes:
        pairs = [pair.start() - n for n, pair in enumerate(re.finditer("\r\n", self._written))]

        def as_written(edit: Edit) -> Edit:
            start, end = (at + bisect_left(pairs, at) for at in (edit.start, edit.end))
            own = _LINE_END.search(self._written, start) or _LINE_END.search(self._written)
            return Edit(start, end, edit.text.replace("\n", own[0] if own else "\n"))

        try:
            return self._mark + _spliced(self._written, map(as_written, edits)).encode(
                self.encoding
            )
        except UnicodeEncodeError as error:
            raise Refusal(f"{self.encoding} has no {error.object[error.start]!r}") from None

    def require_unchanged(self) -> None:
        try:
            if self.path.read_bytes() != self.data:
                raise Refusal("the file changed after it was read; run the command again")
            if not self.path.stat().st_mode & stat.S_IWUSR or not os.access(self.path, os.W_OK):
                raise Refusal("the file is read-only")
        except OSError as error:
            raise Refusal(f"the file cannot be read again: {error.strerror}") from None

    def save(self, data: bytes, target: Path | None = None) -> None:
        """In one step, over the file itself or as a copy at `target`."""
        destination, temporary = target or self.path, None
        try:
            descriptor, temporary = tempfile.mkstemp(".tmp", ".copyfrom-", destination.parent)
            with open(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                if not target:
                    os.fsync(descriptor)
            status = self.path.stat()
            if hasattr(os, "chown") and not target:
                with suppress(PermissionError):
                    os.chown(temporary, status.st_uid, status.st_gid)
            shutil.copystat(self.path, temporary)
            os.utime(temporary)
            if not target:
                self.require_unchanged()
            os.replace(temporary, destination)
        except OSError as error:
            raise Refusal(f"the file cannot be written: {error.strerror}") from None
        finally:
            if temporary:
                Path(temporary).unlink(missing_ok=True)


def _spliced(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in sorted(set(edits)):
        assert done <= edit.start <= edit.end
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*parts, text[done:]])


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
