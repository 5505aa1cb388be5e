"""The examples of a docstring, as references name and number them."""

import ast
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from .document import TextBlock, line_ends_of
from .prompts import starts_with_prompt
from .syntaxes import scan_blocks
from .syntaxes.text import Text

_EXAMPLES = re.compile(r"[\s#*]*(?:\.\. rubric:: )?examples?(?: \d+)?[\s*:：]*", re.IGNORECASE)
_SHOWN_DIRECTIVES = ("", "code", "code-block", "doctest", "sourcecode")


@lru_cache(maxsize=4_000)
def read_docstring(docstring: str) -> tuple[TextBlock, ...]:
    """All its blocks, hidden ones and markers too."""
    lines = docstring.split("\n")
    blocks = scan_blocks(lines, "docstring")
    text, code = Text(lines, "docstring"), {n for block in blocks for n in block.numbers}
    under_examples = [False]  # for the line below each
    for at, line in enumerate(text.lines):
        is_prose = line and at not in code
        starts = is_prose and _EXAMPLES.fullmatch(line)
        ends = is_prose and not text.indent(at) and text.is_heading(at)
        under_examples.append(bool(starts or (under_examples[-1] and not ends)))
    return tuple(replace(block, under_examples=under_examples[block.start]) for block in blocks)


def find_blocks(docstring: str) -> list[TextBlock]:
    """Those that a page can copy. The paragraphs of prompts together are one."""
    blocks = read_docstring(docstring)
    marked = [
        block
        for block in blocks
        if block.origin in ("directive", "fence") and block.directive in _SHOWN_DIRECTIVES
    ]
    paragraphs = [block for block in blocks if _is_bare(block)]
    joined = [_joined(paragraphs, docstring.split("\n"))] if paragraphs else []
    return sorted(marked + joined, key=lambda block: block.start)


def copyable_blocks(docstring: str) -> list[TextBlock]:
    """A block below `::` may hold anything, so it counts only if it is code and the only kind."""
    blocks = find_blocks(docstring)
    if any(block.is_python for block in blocks):
        return blocks
    literal = (block for block in read_docstring(docstring) if block.origin == "literal")
    code = [replace(block, language="python") for block in literal if _does_something(block.text)]
    return sorted(blocks + code, key=lambda block: block.start)


def _is_bare(block: TextBlock) -> bool:
    return block.origin in ("paragraph", "text", "literal") and starts_with_prompt(block.lines[0])


def _joined(paragraphs: list[TextBlock], written: list[str]) -> TextBlock:
    numbers: list[int] = []
    lines: list[str] = []
    for paragraph in paragraphs:
        if numbers and not written[numbers[-1] + 1].strip():
            numbers.append(numbers[-1] + 1)
            lines.append("")
        margin = 0  # each prompt sets it anew
        for line in paragraph.lines:
            indent = len(line) - len(line.lstrip())
            margin = indent if starts_with_prompt(line) else margin
            lines.append(line[min(margin, indent) :])
        numbers += paragraph.numbers
    return replace(
        paragraphs[0],
        origin="paragraph",
        lines=tuple(lines),
        numbers=tuple(numbers),
        line_ends=line_ends_of(written[number] for number in numbers),
        under_examples=any(paragraph.under_examples for paragraph in paragraphs),
    )


def _does_something(code: str) -> bool:
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        nodes = ast.walk(ast.parse(code))
        return any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom) for node in nodes)
    return False


def pick(blocks: list[TextBlock], name: str) -> list[TextBlock]:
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


def name_for(blocks: list[TextBlock], block: TextBlock) -> str | None:
    """What to write after the colon to pick this block: its name, else its number."""
    python = [other for other in blocks if other.is_python]
    number = str(python.index(block) + 1) if block in python else ""
    return next((n for n in (block.name, number) if n and pick(blocks, n) == [block]), None)


def name_to_write(blocks: list[TextBlock], block: TextBlock) -> str | None:
    """Like `name_for`, but empty where the bare path picks a block that has no name."""
    name = name_for(blocks, block)
    return "" if name != block.name and pick(blocks, "") == [block] else name
