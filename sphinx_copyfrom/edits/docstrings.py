"""Edit a docstring where it is written, keeping its quotes, escapes and indent."""

import ast
import copy
import inspect
import re
import tokenize
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Self

from ..core.location import Location, display_path
from ..library.answers import DocstringInfo, Question
from ..library.origins import Origins
from ..library.source_outline import docstring_literals
from ..sources.source import Edit, indent_of
from ..worker.tracing.traces import is_installed
from .files import Refusal
from .plan import Plan

_OPENING = re.compile(r"""([rRuU]?)(\"\"\"|''')""")
_NOT_ONE_STRING = "its docstring is written in several parts, or has just been edited"
_literals = lru_cache(maxsize=8)(docstring_literals)
GENERATED = "its docstring is made at run time or in compiled code; edit what makes it"


class Docstring:
    """A docstring in its source file. Line arguments count from 0 within the docstring.

    `question` makes the library show it, under the dotted `path`. The path is empty for a
    docstring that only the source has.
    """

    def __init__(
        self,
        docstring: DocstringInfo,
        origins: Origins,
        plan: Plan,
        path: str,
        question: Question | None = None,
    ) -> None:
        self.path, self.question = path, question or Question("docstring", path)
        origin = origins.of(docstring)
        path = (
            origin.definition.path if origin else "".join(d.path for d in docstring.definitions[:1])
        )
        if is_installed(path):
            hint = "point the path setting at a checkout, or install that as editable"
            raise Refusal(f"{display_path(path)} is an installed copy; {hint}")
        if origin is None or not origin.lines:
            raise Refusal(GENERATED)
        try:
            with open(path, "rb") as stream:
                encoding = tokenize.detect_encoding(stream.readline)[0]
        except (OSError, SyntaxError) as error:
            raise Refusal(f"{display_path(path)} cannot be read: {error}") from None
        self.file = plan.file(path, encoding)
        self._text, self._twins = docstring.text or "", origin.twins
        self._open(origin.lines)

    def _open(self, numbers: tuple[int, ...]) -> None:
        if not (literal := _literals(self.file.text).get(numbers)):
            raise Refusal(_NOT_ONE_STRING)
        self._numbers, (line, column) = numbers, literal.start
        self.start = self.file.offset(line) + column
        self._end = self.start + len(literal.string)
        opening = _OPENING.match(self.file.text, self.start)
        if not opening:
            raise Refusal("its docstring is not in triple quotes; edit it by hand")
        self._is_raw, self._quotes = opening[1].lower() == "r", opening[2]
        if stripped(self.text_after([])) != stripped(self._text):
            raise Refusal(_NOT_ONE_STRING)

    def twins(self) -> list[Self]:
        """Each docstring of the file that has this text, if there are several."""
        found = []
        for numbers in self._twins:
            with suppress(Refusal):
                twin = copy.copy(self)
                twin._open(numbers)
                found.append(twin)
        return found

    def holds(self, edit: Edit) -> bool:
        return self.start <= edit.start < self._end

    def among(self, ordered: Sequence[Edit]) -> Sequence[Edit]:
        """Those that it holds, of a file's sorted edits."""
        start, end = (
            bisect_left(ordered, at, key=lambda e: e.start) for at in (self.start, self._end)
        )
        return ordered[start:end]

    def prepend(self, word: str) -> Edit:
        at = self.file.text.index(self._quotes, self.start) + len(self._quotes)
        return Edit(at, at, word)

    def place(self, line: int) -> Location:
        return Location(str(self.file.path), self._numbers[line])

    def text_after(self, edits: Iterable[Edit]) -> str:
        literal = self.file.text_after(edits, self.start, self._end)
        try:
            with warnings.catch_warnings(action="ignore"):
                return inspect.cleandoc(ast.literal_eval(literal))
        except (SyntaxError, ValueError):
            raise Refusal("its quotes cannot hold that text; edit it by hand") from None

    def replace(self, first: int, last: int, lines: Sequence[str], level_with: int) -> Edit:
        """The new lines are indented like the line `level_with`. If `last` is before `first`,
        they are put below it.
        """
        self._require_own_lines(min(first, last), last)
        margin = indent_of(self.written(level_with))
        edit = self.file.replace_lines(self._numbers[min(first, last)], self._numbers[last], ())
        end = min(edit.end, self._end - 3)
        text = "\n".join(line and margin + self._escaped(line) for line in lines)
        start, text = (end, f"\n{text}") if last < first else (edit.start, text)
        if end < edit.end and text.endswith((self._quotes[0], "\\")):
            text += "\n" + margin  # or it would run into the closing quotes
        return Edit(start, end, text)

    def insert_after(self, line: int, text: str, indent: str) -> Edit:
        self._require_own_lines(line, line)
        end = self.file.replace_lines(self._numbers[line], self._numbers[line], ()).end
        return Edit(end, end, f"\n{indent}{self._escaped(text)}")

    def written(self, line: int) -> str:
        return self.file.line(self._numbers[line])

    def _require_own_lines(self, first: int, last: int) -> None:
        numbers = self._numbers[max(first - 1, 0) : last + 2]
        if list(numbers) != list(range(numbers[0], numbers[0] + len(numbers))):
            raise Refusal("an escape joins or splits those lines of its docstring; edit it by hand")

    def _escaped(self, text: str) -> str:
        if self._is_raw:
            if not text.replace("\t", " ").isprintable():
                raise Refusal("a raw docstring cannot hold its control characters")
            return text
        text = text.replace("\\", "\\\\").replace(self._quotes, f"\\{self._quotes[0]}" * 3)
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        return text.encode(self.file.encoding, "backslashreplace").decode(self.file.encoding)


def stripped(text: str) -> list[str]:
    return [line.strip() for line in text.strip().split("\n")]
