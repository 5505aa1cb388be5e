"""Does a page's own code block repeat a docstring's example?"""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from ..examples.blocks import Block, find_blocks, name_to_write
from ..examples.directives import without_tool_comments
from ..examples.lines import Role
from ..library.objects import Description, Found
from ..model import Claim, Finding

_NEAR = 0.7  # the share of words in common
_MOST_WORDS = 5_000


@dataclass(frozen=True)
class Copy:
    """`name` picks `block`. One that is not equal is only near."""

    claim: Claim
    object_path: str
    name: str
    found: Found
    block: Block
    is_equal: bool

    @property
    def target(self) -> str:
        return f"{self.object_path}:{self.name}" if self.name else self.object_path

    def finding(self) -> Finding:
        return Finding(
            rule="inline-copy",
            path=self.claim.path,
            line=self.claim.line,
            message=f"this code repeats the example of {self.target}",
            suggestion=f"COPY-FROM: {self.target}",
            help=f"write COPY-FROM: {self.target} instead, as 'copyfrom migrate' does",
        )


def as_block(text: str) -> Block:
    lines = tuple(line.rstrip() for line in textwrap.dedent(text).split("\n"))
    return Block(lines, tuple(range(len(lines))), 0)


def find_copy(claim: Claim, described: Mapping[str, Description]) -> Copy | None:
    code, remarks = _essence(as_block(claim.text))
    words, nearest, likeness = _words(code), None, _NEAR
    for path in claim.names if code else ():
        found = described[path]
        blocks = find_blocks(found.docstring or "") if isinstance(found, Found) else []
        for block in blocks:
            name = name_to_write(blocks, block)
            if not block.is_python or name is None:
                continue
            assert isinstance(found, Found)
            their_code, their_remarks = _essence(block)
            if code == their_code and _says_no_more(remarks, their_remarks):
                return Copy(claim, path, name, found, block, is_equal=True)
            matcher = SequenceMatcher(None, words, _words(their_code), autojunk=False)
            if matcher.quick_ratio() > likeness and (ratio := matcher.ratio()) > likeness:
                nearest, likeness = Copy(claim, path, name, found, block, is_equal=False), ratio
    return nearest


def _words(code: str) -> list[str]:
    return re.findall(r"\w+|\S", code)[:_MOST_WORDS]


def _says_no_more(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """A comment or an output that only the page has, such as a translation, must not be lost."""
    left = iter(theirs)
    return all(remark in left for remark in ours)


@lru_cache(maxsize=1_000)
def _essence(block: Block) -> tuple[str, tuple[str, ...]]:
    """Its code in one layout, and its comments and output, which a script writes as comments."""
    code, remarks = [], []
    for line in block.classified:
        is_output = line.role is Role.OUTPUT
        code.append("" if is_output else line.code)
        remark = line.code if is_output else without_tool_comments(line.comment)
        remarks.append("".join(remark.replace("<BLANKLINE>", "").split()).lstrip("#"))
    source = "\n".join(code)
    try:
        with warnings.catch_warnings(action="ignore"):
            source = ast.unparse(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        source = "\n".join(line.rstrip() for line in code if line.strip())
    return source, tuple(filter(None, remarks))
