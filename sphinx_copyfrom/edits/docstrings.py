"""Edit a docstring where it is written, keeping its quotes, escapes and indent."""

import ast
import inspect
import io
import re
import tokenize
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ..core.location import Location, display_path
from ..library.answers import DocstringInfo
from ..library.origins import Origins
from ..sources.source import Edit, indent_of
from ..worker.tracing.traces import is_installed
from .files import Refusal
from .plan import Plan

_OPENING = re.compile(r"""([rRuU]?)(\"\"\"|''')""")
_GENERATED = "its docstring is made at run time or in compiled code; edit what makes it"


class Docstring:
    """A docstring in its source file. Line arguments count from 0 within the docstring."""

    def __init__(self, docstring: DocstringInfo, origins: Origins, plan: Plan) -> None:
        origin = origins.of(docstring)
        path = (
            origin.definition.path if origin else "".join(d.path for d in docstring.definitions[:1])
        )
        if is_installed(path):
            hint = "point the path setting at a checkout, or install that as editable"
            raise Refusal(f"{display_path(path)} is an installed copy; {hint}")
        if origin is None or not origin.lines:
            raise Refusal(_GENERATED)
        self._numbers = origin.lines
        try:
            with open(path, "rb") as stream:
                encoding = tokenize.detect_encoding(stream.readline)[0]
        except (OSError, SyntaxError) as error:
            raise Refusal(f"{display_path(path)} cannot be read: {error}") from None
        self.file = plan.file(path, encoding)
        self._start, self._end = self._find_literal()
        opening = _OPENING.match(self.file.text, self._start)
        if not opening:
            raise Refusal("its docstring is not in triple quotes; edit it by hand")
        self._is_raw, self._quotes = opening[1].lower() == "r", opening[2]
        if _stripped(self.text_after([])) != _stripped(docstring.text or ""):
            raise Refusal("its docstring is written in several parts, or has just been edited")

    def _find_literal(self) -> tuple[int, int]:
        file = self.file
        with suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(io.StringIO(file.text).readline):
                if token.type == tokenize.STRING and token.end[0] >= self._numbers[-1]:
                    (first, left), (last, right) = token.start, token.end
                    return file.offset(first) + left, file.offset(last) + right
        raise Refusal(_GENERATED)

    def place(self, line: int) -> Location:
        return Location(str(self.file.path), self._numbers[line])

    def text_after(self, edits: Iterable[Edit]) -> str:
        edited = self.file.text_after(edits)
        literal = edited[self._start : len(edited) - (len(self.file.text) - self._end)]
        try:
            with warnings.catch_warnings(action="ignore"):
                return inspect.cleandoc(ast.literal_eval(literal))
        except (SyntaxError, ValueError):
            raise Refusal("its quotes cannot hold that text; edit it by hand") from None

    def replace(self, first: int, last: int, lines: Sequence[str], level_with: int) -> Edit:
        """The new lines are indented like the line `level_with`."""
        self._require_own_lines(first, last)
        margin = indent_of(self.written(level_with))
        edit = self.file.replace_lines(self._numbers[first], self._numbers[last], ())
        end = min(edit.end, self._end - 3)
        text = "\n".join(margin + self._escaped(line) for line in lines)
        if end < edit.end and text.endswith((self._quotes[0], "\\")):
            text += "\n" + margin  # or it would run into the closing quotes
        return Edit(edit.start, end, text)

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
        if re.search(r"[{}%]", text) and re.search(r"__doc__\s*(%|\.format)", self.file.text):
            raise Refusal("its module formats docstrings, and would take this for a placeholder")
        if self._is_raw:
            if not text.replace("\t", " ").isprintable():
                raise Refusal("a raw docstring cannot hold its control characters")
            return text
        text = text.replace("\\", "\\\\").replace(self._quotes, f"\\{self._quotes[0]}" * 3)
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        return text.encode(self.file.encoding, "backslashreplace").decode(self.file.encoding)


def _stripped(text: str) -> list[str]:
    return [line.strip() for line in text.strip().split("\n")]
