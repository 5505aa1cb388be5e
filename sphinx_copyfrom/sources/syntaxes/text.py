"""The lines that the parsers read, and the blocks that they have found."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

from ..document import PYTHON_LANGUAGES, TextBlock, line_ends_of
from ..prompts import starts_with_prompt

Markup = Literal["rst", "markdown", "docstring"]
# Given a line's index, a parser adds the blocks that start there and returns the index at which
# reading goes on. It returns None if the line is not in its syntax.
Parser = Callable[["Text", int], int | None]

_OPTION = re.compile(r"\s*:([\w-]+):(.*)")
_SECTION = re.compile(
    r"\s*(args|arguments|attributes|examples?|keyword args|notes?|parameters|raises|references"
    r"|returns?|see also|warnings?|yields?):{1,2}",
    re.IGNORECASE,
)
_UNDERLINE = re.compile(r"\s*([-=~])\1{2,}")


class Text:
    def __init__(self, lines: Sequence[str], markup: Markup) -> None:
        self.markup, self.is_docstring = markup, markup == "docstring"
        self._written = [line.expandtabs() for line in lines]
        self.lines = [line.rstrip() for line in self._written]
        self.blocks: list[TextBlock] = []
        self.closing_fences: set[int] = set()  # the last lines of fences that hold markup
        self.unclosed_fences: set[str] = set()  # whose end need not be looked for again
        self.rest_until = 0 if markup == "markdown" else len(lines)
        self.literal_until = 0  # the end of a literal block or a comment that is read line by line

    def is_rest(self, at: int) -> bool:
        return at < self.rest_until

    def indent(self, at: int) -> int:
        return len(self.lines[at]) - len(self.lines[at].lstrip())

    def next_filled(self, at: int) -> int:
        while at < len(self.lines) and not self.lines[at]:
            at += 1
        return at

    def end_of_indent(self, at: int, margin: int) -> int:
        below = range(at + 1, len(self.lines))
        ends = (n for n in below if self.lines[n] and self.indent(n) <= margin)
        return next(ends, len(self.lines))

    def is_heading(self, at: int) -> bool:
        """Whether the line starts a section of a docstring, in Google's or NumPy's style."""
        is_underlined = at + 1 < len(self.lines) and _UNDERLINE.fullmatch(self.lines[at + 1])
        return bool(_SECTION.fullmatch(self.lines[at] + ":" * bool(is_underlined)))

    def starts_markup(self, at: int) -> bool:
        openers = (".. ", "```", ":param", ":return", ":raise")
        return self.lines[at].lstrip().startswith(openers) or self.is_heading(at)

    def after_options(self, at: int, end: int) -> int:
        """The line after the options of a directive, which start at this line."""
        while (following := self.next_filled(at)) < end and _OPTION.match(self.lines[following]):
            # A blank line before the options is a common slip, and `:name:` can never be Python.
            is_name = self.is_docstring and self.lines[following].lstrip().startswith(":name:")
            if following > at and not is_name:
                break
            at = following + 1
        return at

    def add_marker(self, at: int, name: str, argument: str = "") -> None:
        """A marker holds no code. It says something about the blocks around it."""
        self.blocks.append(
            TextBlock(
                lines=(),
                start=at,
                numbers=(at,),
                origin="comment",
                directive=name,
                argument=argument,
            )
        )

    def add(self, content: range, options: range = range(0), **facts: Any) -> None:
        """Add a block of these lines, unless all are blank. `facts` are its other fields."""
        if not (filled := [n for n in content if self.lines[n]]):
            return
        numbers = range(filled[0], filled[-1] + 1)
        is_python = facts.get("language", "").lower() in PYTHON_LANGUAGES
        prompts = [n for n in filled if starts_with_prompt(self.lines[n])]
        # In a docstring, output is often less indented than its prompt.
        margin = min(
            map(self.indent, (prompts if is_python and self.is_docstring else []) or filled)
        )
        named = {n: option for n in options if (option := _OPTION.match(self.lines[n]))}
        if named:
            facts["attributes"] = tuple((m[1].lower(), m[2].strip()) for m in named.values())
        self.blocks.append(
            TextBlock(
                lines=tuple(self.lines[n][min(margin, self.indent(n)) :] for n in numbers),
                line_ends=line_ends_of(self._written[n] for n in numbers),
                numbers=tuple(numbers),
                name_line=next((n for n, m in named.items() if m[1].lower() == "name"), None),
                **{"start": filled[0], **facts},
            )
        )
