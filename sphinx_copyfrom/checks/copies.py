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
from typing import NamedTuple

from ..examples.blocks import Block, find_blocks, name_to_write
from ..examples.directives import without_tool_comments
from ..examples.lines import Role
from ..library.objects import Description, Found
from ..model import Claim, Finding

_NEAR = 0.7  # the share of words in common
_MOST_WORDS = 5_000
_LETTERS = re.compile(r"[^\W\d]{2,}|[^\W\x00-\x7f]")


class _Essence(NamedTuple):
    """A block's code in one layout, and its comments and output."""

    code: str
    remarks: tuple[str, ...]
    has_output: bool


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
    ours = _essence(as_block(claim.text))
    words, nearest, likeness = _words(ours.code), None, _NEAR
    for path in claim.names if ours.code else ():
        found = described[path]
        blocks = find_blocks(found.docstring or "") if isinstance(found, Found) else []
        for block in blocks:
            name = name_to_write(blocks, block)
            if not block.is_python or name is None:
                continue
            assert isinstance(found, Found)
            theirs = _essence(block)
            if ours.code == theirs.code and _loses_nothing(ours, theirs):
                return Copy(claim, path, name, found, block, is_equal=True)
            matcher = SequenceMatcher(None, words, _words(theirs.code), autojunk=False)
            if matcher.quick_ratio() > likeness and (ratio := matcher.ratio()) > likeness:
                nearest, likeness = Copy(claim, path, name, found, block, is_equal=False), ratio
    return nearest


def _words(code: str) -> list[str]:
    return re.findall(r"\w+|\S", code)[:_MOST_WORDS]


def _loses_nothing(ours: _Essence, theirs: _Essence) -> bool:
    """The page's output and its own words, such as a translated comment, must not be lost.

    A script notes its results loosely, in comments. Those give way to output that is checked.
    """
    left, words = iter(theirs.remarks), set(_LETTERS.findall(" ".join(theirs.remarks)))
    if theirs.has_output and not ours.has_output:
        return words.issuperset(_LETTERS.findall(" ".join(ours.remarks)))
    return all(any(own.split() == other.split() for other in left) for own in ours.remarks)


@lru_cache(maxsize=1_000)
def _essence(block: Block) -> _Essence:
    code, remarks = [], []
    for line in block.classified:
        is_output = line.role is Role.OUTPUT
        code.append("" if is_output else line.code)
        remark = line.code if is_output else without_tool_comments(line.comment)
        remarks.append(remark.replace("<BLANKLINE>", "").strip("# "))
    try:
        with warnings.catch_warnings(action="ignore"):
            source = ast.unparse(ast.parse("\n".join(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        source = "\n".join(line.rstrip() for line in code if line.strip())
    has_output = any(line.role is Role.OUTPUT for line in block.classified)
    return _Essence(source, tuple(filter(None, remarks)), has_output)
