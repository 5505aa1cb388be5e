"""Find code in plain lines, as doctest, Sybil and pytest-examples do.

They use no markup parser, so they also see comments, and the indented fences of MkDocs. We read
docstrings this way, and add to a parsed page what its parser passed over.
"""

import re
import textwrap
from collections.abc import Sequence
from typing import Any, Literal

from .document import CodeBlock, line_ends_of
from .fences import LINE_PREFIX, Fence, closing_index, read_fence
from .prompts import starts_with_prompt

TEST_DIRECTIVES = ("doctest", "testcleanup", "testcode", "testoutput", "testsetup")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode", *TEST_DIRECTIVES)
_DIRECTIVE = re.compile(r"\s*(?:[-*] +)*\.\. +([\w:.-]+?) ?::(?:\s+(.*))?")
_COMMENT = re.compile(r"\s*(\.\.(?=\s|$)|%|<!---?)\s*(.*)")
_MARKER = re.compile(
    r"(?:; *)?(skip|clear-namespace|(?:invisible-)?code(?:-block)?)(?::\s*(.*)|\s*)"
)
_CAPTURE = re.compile(r"-+>\s*(\w+)\s*")
_OPTION = re.compile(r"\s*:([\w-]+):(?:\s+(.*))?")
_INFO = re.compile(r"(?:\{([\w:-]+)\}\s*(.*)|\{?\.?([\w+-]*).*)")
_ATTRIBUTE = re.compile(r"""([\w-]+)=(?:"([^"]*)"|'([^']*)')""")
Markup = Literal["rst", "markdown", "docstring"]


def scan_blocks(lines: Sequence[str], markup: Markup) -> list[CodeBlock]:
    """Each block's `start` is the index of its first line of code."""
    scanner = _Scanner([line.expandtabs() for line in lines], markup)
    at = 0
    while at < len(lines):
        at = scanner.read(at)
    return scanner.blocks


def fence_attributes(info: str) -> tuple[tuple[str, str], ...]:
    return tuple((name, one or other) for name, one, other in _ATTRIBUTE.findall(info))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class _Scanner:
    def __init__(self, lines: list[str], markup: Markup) -> None:
        self.blocks: list[CodeBlock] = []
        self._written, self._markup = lines, markup
        self._lines = [line.rstrip() for line in lines]
        self._closing: set[int] = set()  # the ends of fences that hold markup
        self._rest_until = 0 if markup == "markdown" else len(lines)
        self._unclosed: set[str] = set()

    def read(self, at: int) -> int:
        """Read what starts at this line, and return the index of the line after it."""
        line, is_rest = self._lines[at], at < self._rest_until
        if not line or at in self._closing:
            return at + 1
        if starts_with_prompt(line):
            return self._prompts(at, is_rest)
        if is_rest and (directive := _DIRECTIVE.fullmatch(line)):
            if directive[1].lower() not in _CODE_DIRECTIVES:
                return at + 1
            end = self._end_of_indent(at, line.index(".."))
            self._directive(directive[1].lower(), directive[2] or "", at + 1, end)
            return end
        if (comment := _COMMENT.fullmatch(line)) and (comment[1] == "..") == is_rest:
            return self._comment(at, comment[1], comment[2])
        if self._markup != "rst" and (fence := read_fence(line)):
            return self._fence(at, fence)
        if is_rest and line.endswith("::"):
            end = self._end_of_indent(at, len((LINE_PREFIX.match(line) or [""])[0]))
            self._add(at + 1, end, origin="literal")
            return end
        return at + 1

    def _end_of_indent(self, at: int, margin: int) -> int:
        below = range(at + 1, len(self._lines))
        return next(
            (n for n in below if self._lines[n] and _indent(self._lines[n]) <= margin),
            len(self._lines),
        )

    def _add(self, start: int, end: int, **facts: Any) -> None:
        filled = [n for n in range(start, end) if self._lines[n]]
        if filled:
            text = textwrap.dedent("\n".join(self._lines[filled[0] : filled[-1] + 1]))
            facts["line_ends"] = line_ends_of(self._written[filled[0] : filled[-1] + 1])
            self.blocks.append(CodeBlock(lines=tuple(text.split("\n")), start=filled[0], **facts))

    def _prompts(self, at: int, is_rest: bool) -> int:
        lines, end = self._lines, at + 1
        while end < len(lines) and lines[end] and end not in self._closing:
            if _indent(lines[end]) < _indent(lines[at]) and not starts_with_prompt(lines[end]):
                break
            end += 1
        above = lines[at - 1] if at else ""
        starts_block = not re.search(r"\w", above) or _indent(above) < _indent(lines[at])
        self._add(at, end, origin="paragraph" if is_rest and starts_block else "text")
        return end

    def _directive(self, name: str, argument: str, start: int, end: int) -> None:
        options = []
        while start < end and (option := _OPTION.fullmatch(self._lines[start])):
            options.append((option[1], option[2] or ""))
            start += 1
        language = "" if name == "doctest" else "none" if name in TEST_DIRECTIVES else argument
        self._add(
            start,
            end,
            origin="directive",
            directive=name,
            language=language,
            argument=argument,
            attributes=tuple(options),
        )

    def _fence(self, at: int, fence: Fence) -> int:
        is_underline = self._markup == "docstring" and not fence.info
        if is_underline or fence.marks in self._unclosed or ">" in fence.prefix:
            return at + 1
        end, info = closing_index(self._lines, at, fence), _INFO.fullmatch(fence.info)
        if end is None or info is None:
            self._unclosed.add(fence.marks)
            return at + 1
        if info[1] in _CODE_DIRECTIVES:
            self._directive(info[1], info[2], at + 1, end)
        elif info[1] or fence.marks[0] == ":":
            self._closing.add(end)
            self._rest_until = max(self._rest_until, end if info[1] == "eval-rst" else 0)
            return at + 1
        else:
            self._add(
                at + 1,
                end,
                origin="fence",
                language=info[3],
                attributes=fence_attributes(fence.info),
            )
        return end + 1

    def _comment(self, at: int, opener: str, text: str) -> int:
        lines = self._lines
        if opener == "..":
            end = (
                at + 1
                if text.startswith(("_", "[", "|"))
                else self._end_of_indent(at, _indent(lines[at]))
            )
        elif opener == "%":
            end = next(
                (n for n in range(at, len(lines)) if not lines[n].lstrip().startswith("%")),
                len(lines),
            )
            lines[at + 1 : end] = [
                line.replace("%", " ", 1).rstrip() for line in lines[at + 1 : end]
            ]
        else:
            end = next((n + 1 for n in range(at, len(lines)) if "-->" in lines[n]), len(lines))
            lines[end - 1], text = (re.sub(r"\s*-*-->.*", "", t) for t in (lines[end - 1], text))
            if not text and at + 1 < end and _MARKER.fullmatch(lines[at + 1].strip()):
                at, text = at + 1, lines[at + 1].strip()
        marker = _MARKER.fullmatch(text)
        if marker and "code" in marker[1]:
            self._add(
                at + 1,
                end,
                origin="comment",
                directive="invisible-code-block",
                language=marker[2] or "none",
            )
        elif marker:
            self.blocks.append(
                CodeBlock(
                    lines=(),
                    start=at,
                    origin="comment",
                    directive=marker[1],
                    argument=marker[2] or "",
                )
            )
            return at + 1 if opener == ".." else end
        elif opener == ".." and (capture := _CAPTURE.fullmatch(text)):
            self._capture(at, capture[1])
        else:
            self._add(at + 1, end, origin="comment", language="none")
        return end

    def _capture(self, at: int, name: str) -> None:
        """Sybil's `.. -> name` puts the text of the block above it in a variable."""
        margin, above = _indent(self._lines[at]), range(at - 1, -1, -1)
        top = next((n for n in above if self._lines[n] and _indent(self._lines[n]) <= margin), -1)
        text = textwrap.dedent("\n".join(self._lines[top + 1 : at])).strip() + "\n"
        self.blocks.append(
            CodeBlock(
                lines=(f"{name} = {text!r}",),
                start=at,
                origin="comment",
                directive="invisible-code-block",
                language="python",
            )
        )
