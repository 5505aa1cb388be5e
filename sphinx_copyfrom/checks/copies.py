"""Does a page's own code block repeat a docstring's example?"""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..core.findings import Finding, Rule
from ..examples.directives import without_tool_comments
from ..examples.lines import Role, classify
from ..examples.uses import code_of, parsed
from ..library.answers import DocstringInfo, Question
from ..library.library import Library
from ..projects.publishing import Publishing
from ..sources.docstrings import find_blocks, name_to_write
from ..sources.document import Document, PageBlock, TextBlock
from ..sources.markers import Target
from .base import Check, Context
from .claims import in_packages

INLINE_COPY = Rule(
    name="inline-copy",
    severity="note",
    summary="A code block repeats a docstring's example. `copyfrom migrate` replaces it.",
    bad=">>> from lib import scale\n>>> scale(3)\n6",
    good="COPY-FROM: lib.scale:basic",
)


NEAR = 0.7  # the share of words in common
_MAX_WORDS = 5_000
_LETTERS = re.compile(r"[^\W\d]{2,}|[^\W\x00-\x7f]")


class _Normalized(NamedTuple):
    """A block's code in one layout, and its comments and output."""

    code: str
    remarks: tuple[str, ...]
    has_output: bool


@dataclass(frozen=True)
class Copy:
    """A page's block, and the docstring's block that it may repeat."""

    page_block: PageBlock
    target: Target
    docstring: DocstringInfo
    block: TextBlock
    is_equal: bool

    def finding(self) -> Finding:
        return INLINE_COPY.at(
            self.page_block.location,
            f"this code repeats the example of {self.target}",
            suggestion=f"COPY-FROM: {self.target}",
            help=f"write COPY-FROM: {self.target} instead, as 'copyfrom migrate' does",
            subject=str(self.target),
        )


def possible_copies(document: Document, context: Context) -> Iterator[PageBlock]:
    # A single line is more likely a signature or a phrase than an example.
    blocks = (block for block in document.code_blocks if block.is_python and block.lines[1:])
    return in_packages(blocks, context.packages)


def _replaceable(document: Document, context: Context) -> Iterator[PageBlock]:
    """A file such as a README has to repeat the code, since nothing expands a reference there."""
    blocks: Iterable[PageBlock] = [] if document.is_extra else possible_copies(document, context)
    publishing = context.once(_publishing, context.root)
    if context.conf.site:  # there a reference has no options, so it would lose a title
        blocks = (block for block in blocks if not block.attributes)
    return (block for block in blocks if not publishing.shown_raw(block.location.path))


def copy_questions(block: PageBlock, context: Context) -> list[Question]:
    return [Question("docstring", name) for name in block.subject.names]


def _publishing(root: Path, context: Context) -> Publishing:
    return Publishing(root, context.conf)


def _run(block: PageBlock, context: Context) -> Iterator[Finding]:
    if copy := next((c for c in copies_of(block, context.library) if c.is_equal), None):
        yield copy.finding()


def copies_of(page_block: PageBlock, library: Library) -> Iterator[Copy]:
    """The block, paired with each example of the objects that it may be about."""
    ours = _normalize(page_block.dedented)
    for path in page_block.subject.names if ours.code else ():
        docstring = library.docstring(path)
        if not isinstance(docstring, DocstringInfo):
            continue
        blocks = find_blocks(docstring.text or "")
        for block in blocks:
            if block.is_python and (name := name_to_write(blocks, block)) is not None:
                theirs = _normalize(block.lines)
                is_equal = ours.code == theirs.code and _loses_nothing(ours, theirs)
                yield Copy(page_block, Target(path, name), docstring, block, is_equal)


def nearest_copy(page_block: PageBlock, library: Library) -> Copy | None:
    words, nearest, best = _words(_normalize(page_block.dedented).code), None, NEAR
    for copy in copies_of(page_block, library):
        if copy.is_equal:
            return copy
        theirs = _words(_normalize(copy.block.lines).code)
        matcher = SequenceMatcher(None, words, theirs, autojunk=False)
        if matcher.quick_ratio() > best and (ratio := matcher.ratio()) > best:
            nearest, best = copy, ratio
    return nearest


def likeness(copy: Copy) -> float:
    ours, theirs = (
        _normalize(lines).code for lines in (copy.page_block.dedented, copy.block.lines)
    )
    return SequenceMatcher(None, _words(ours), _words(theirs), autojunk=False).ratio()


def _words(code: str) -> list[str]:
    return re.findall(r"\w+|\S", code)[:_MAX_WORDS]


def _loses_nothing(ours: _Normalized, theirs: _Normalized) -> bool:
    """The page's output and its own words, such as a translated comment, must not be lost.

    A script notes its results loosely, in comments. Those give way to output that is checked.
    """
    left, words = iter(theirs.remarks), set(_LETTERS.findall(" ".join(theirs.remarks)))
    if theirs.has_output and not ours.has_output:
        return words.issuperset(_LETTERS.findall(" ".join(ours.remarks)))
    return all(any(own.split() == other.split() for other in left) for own in ours.remarks)


@lru_cache(maxsize=1_000)
def _normalize(lines: tuple[str, ...]) -> _Normalized:
    code, remarks = code_of(lines), []
    for line in classify(lines):
        remark = line.code if line.role is Role.OUTPUT else without_tool_comments(line.comment)
        remarks.append(remark.replace("<BLANKLINE>", "").strip("# "))
    source = "\n".join(line.rstrip() for line in code.split("\n") if line.strip())
    if tree := parsed(code):
        with suppress(RecursionError, ValueError):
            source = ast.unparse(tree)
    has_output = any(line.role is Role.OUTPUT for line in classify(lines))
    return _Normalized(source, tuple(filter(None, remarks)), has_output)


CHECK = Check[PageBlock](
    name="claims",
    rules=(INLINE_COPY,),
    switches=("claims",),
    parts=_replaceable,
    questions=copy_questions,
    run=_run,
    needs_packages=True,
)
