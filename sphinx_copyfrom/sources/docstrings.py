"""Find the code blocks of a docstring.

Docstrings mix reST, Markdown and Google or NumPy sections, and are often not quite valid in any
of them, so this reads lines and does not use a markup parser.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .document import PYTHON_LANGUAGES, CodeBlock, line_ends_of
from .fences import closing_index, read_fence
from .prompts import starts_with_prompt

_DIRECTIVES = "code-block|code|sourcecode|doctest"
_DIRECTIVE = re.compile(rf"\s*\.\.\s+({_DIRECTIVES})\s?::\s*(\S*).*", re.IGNORECASE)
_FENCE_INFO = re.compile(r"(?:\{([\w:-]+)\})?\s*([^\s{]*).*")
_OPTION = re.compile(r"\s*:([\w-]+):(.*)")
_EXAMPLES = re.compile(r"[\s#*]*(?:\.\. rubric:: )?examples?(?: \d+)?[\s*:：]*", re.IGNORECASE)
_SECTION = re.compile(
    r"\s*(args|arguments|attributes|examples?|keyword args|notes?|parameters|raises|references"
    r"|returns?|see also|warnings?|yields?):{1,2}",
    re.IGNORECASE,
)
_UNDERLINE = re.compile(r"\s*([-=~])\1{2,}")
_CONTINUATION = re.compile(r"\s*\.\.\.(\s|$)")


def find_blocks(docstring: str) -> list[CodeBlock]:
    written = docstring.split("\n")
    lines = [line.rstrip() for line in written]
    blocks: list[CodeBlock] = []
    bare: list[int] = []
    unclosed: set[str] = set()  # fences whose end need not be looked for again
    under_examples = bare_under_examples = False
    at = 0
    while at < len(lines):
        found = _directive(lines, at) or _fence(lines, at, unclosed)
        if found:
            if block := _block(lines, at, found, under_examples):
                blocks.append(block)
            at = found.end
        elif starts_with_prompt(lines[at]):
            end = _end_of_paragraph(lines, at)
            bare += range(at, end + (end < len(lines) and not lines[end]))
            bare_under_examples |= under_examples
            at = end
        else:
            if _EXAMPLES.fullmatch(lines[at]):
                under_examples = True
            elif _is_heading(lines, at) and not _indent(lines[at]):
                under_examples = False
            at += 1
    if bare and (block := _block(lines, bare[0], _Region(bare, at), bare_under_examples)):
        blocks.append(block)
    blocks = [replace(b, line_ends=line_ends_of(written[n] for n in b.numbers)) for b in blocks]
    return sorted(blocks, key=lambda block: block.start)


class _Region(NamedTuple):
    """The lines of a block, by number."""

    content: Sequence[int]
    end: int
    options: Sequence[int] = ()
    language: str = ""
    directive: str = ""


def _directive(lines: list[str], at: int) -> _Region | None:
    match = _DIRECTIVE.fullmatch(lines[at])
    if not match:
        return None
    margin = _indent(lines[at])
    start = _after_options(lines, at + 1)
    first = _next_text(lines, start)
    end = first
    if first < len(lines) and _indent(lines[first]) <= margin:
        # Not indented: a slip, or a directive on the first line, whose indent is lost.
        while end < len(lines) and starts_with_prompt(lines[end]):
            end = _next_text(lines, _end_of_paragraph(lines, end))
        if at == 0 and end == first:
            while end < len(lines) and not _starts_something(lines, end):
                end += 1
    else:
        while end < len(lines) and _is_inside(
            lines, end, margin, match[2].lower() in PYTHON_LANGUAGES
        ):
            end = _end_of_paragraph(lines, end) if starts_with_prompt(lines[end]) else end + 1
    language = "" if match[1].lower() == "doctest" else match[2]  # doctest's argument is a group
    return _Region(range(first, end), end, range(at + 1, start), language, match[1].lower())


def _is_inside(lines: list[str], at: int, margin: int, python: bool) -> bool:
    if not lines[at] or _indent(lines[at]) > margin:
        return True
    # Code that lost its indent is still code. Dropping it would let the rest pass.
    return python and bool(lines[at - 1]) and not _starts_something(lines, at)


def _fence(lines: list[str], at: int, unclosed: set[str]) -> _Region | None:
    opening = read_fence(lines[at])
    info = opening and _FENCE_INFO.fullmatch(opening.info)
    if not opening or not info or opening.prefix.strip() or opening.marks[0] == ":":
        return None
    fence, directive, language = opening.marks, info[1] or "", info[2]
    above = lines[at - 1].strip() if at else ""
    if lines[at].strip() == fence and 0 < len(above) <= len(fence) and above[-1] not in ":.`~":
        return None  # the underline of a reST title
    if directive and not re.fullmatch(_DIRECTIVES, directive):
        return None  # another MyST directive, which may hold blocks
    end = None if fence in unclosed else closing_index(lines, at, opening)
    if end is None and not language:
        unclosed.add(fence)
        return None
    end = len(lines) if end is None else end
    start = min(_after_options(lines, at + 1), end)
    language = "" if directive == "doctest" else language
    return _Region(range(start, end), end + 1, range(at + 1, start), language, directive)


def _block(lines: list[str], start: int, region: _Region, under_examples: bool) -> CodeBlock | None:
    content, language = region.content, region.language
    filled = [number for number in content if lines[number]]
    if not filled:
        return None
    numbers = tuple(number for number in content if filled[0] <= number <= filled[-1])
    prompts = [number for number in filled if starts_with_prompt(lines[number])]
    margin = min(
        _indent(lines[n])
        for n in (prompts if language.lower() in PYTHON_LANGUAGES else []) or filled
    )
    text = []
    for number in numbers:
        # In bare paragraphs each prompt sets the margin, since list items indent some.
        if (
            starts_with_prompt(lines[number])
            and language.lower() in PYTHON_LANGUAGES
            and start == numbers[0]
        ):
            margin = _indent(lines[number])
        text.append(lines[number][min(margin, _indent(lines[number])) :])
    options = {
        m[1].lower(): (m[2].strip(), n) for n in region.options if (m := _OPTION.match(lines[n]))
    }
    name, name_line = options.get("name", ("", None))
    return CodeBlock(
        lines=tuple(text),
        language=language,
        directive=region.directive,
        start=start,
        numbers=numbers,
        name=name,
        name_line=name_line,
        options=options.get("options", ("", None))[0],
        under_examples=under_examples,
    )


def _end_of_paragraph(lines: list[str], at: int) -> int:
    """The end of the prompts that start here, with their output however it is indented."""
    margin = _indent(lines[at])
    while at < len(lines):
        if not lines[at]:
            following = _next_text(lines, at)
            if following == len(lines) or not _CONTINUATION.match(lines[following]):
                break
            at = following
        elif _indent(lines[at]) < margin and _starts_something(lines, at):
            break
        at += 1
    return at


def _starts_something(lines: list[str], at: int) -> bool:
    line = lines[at].lstrip()
    return line.startswith((".. ", "```", ":param", ":return", ":raise")) or _is_heading(lines, at)


def _is_heading(lines: list[str], at: int) -> bool:
    if _SECTION.fullmatch(lines[at]):
        return True
    underlined = at + 1 < len(lines) and _UNDERLINE.fullmatch(lines[at + 1])
    return bool(underlined and _SECTION.fullmatch(lines[at] + ":"))


def _after_options(lines: list[str], at: int) -> int:
    # A blank line before the options is a common slip, and `:name:` can never be Python.
    while (following := _next_text(lines, at)) < len(lines) and _OPTION.match(lines[following]):
        if following > at and not lines[following].lstrip().startswith(":name:"):
            break
        at = following + 1
    return at


def _next_text(lines: list[str], at: int) -> int:
    while at < len(lines) and not lines[at]:
        at += 1
    return at


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def pick(blocks: list[CodeBlock], name: str) -> list[CodeBlock]:
    """The blocks that a reference's name selects. More than one means that it is ambiguous."""
    python = [block for block in blocks if block.is_python]
    if not name:
        return ([block for block in python if block.under_examples] or python)[:1]
    named = [block for block in blocks if block.name == name] or [
        block for block in blocks if block.name.casefold() == name.casefold()
    ]
    if named or not re.fullmatch(r"0*[1-9][0-9]{0,8}", name):
        return named
    return python[int(name) - 1 : int(name)]


def name_for(blocks: list[CodeBlock], block: CodeBlock) -> str | None:
    """What to write after the colon to pick this block: its name, else its number."""
    python = [other for other in blocks if other.is_python]
    number = str(python.index(block) + 1) if block in python else ""
    return next((n for n in (block.name, number) if n and pick(blocks, n) == [block]), None)


def name_to_write(blocks: list[CodeBlock], block: CodeBlock) -> str | None:
    """Like `name_for`, but empty where the bare path picks a block that has no name."""
    name = name_for(blocks, block)
    return "" if name != block.name and pick(blocks, "") == [block] else name
