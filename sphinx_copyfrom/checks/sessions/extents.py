"""The entries of the report's list of blocks: where each block stands, and how it ran."""

from collections.abc import Iterator
from dataclasses import replace

from ...core.report import Block, BlockStatus
from ...examples.judging import Outcome
from ...sources.docstrings import read_docstring
from ...sources.document import CodeBlock, PageBlock, TextBlock
from ...sources.notebooks.cells import other_language
from .building import Session
from .kinds import kind_of
from .pieces import Piece

_NOT_REACHED = "an earlier failure kept it from running"


def entry_of(piece: Piece, status: BlockStatus, reason: str | None = None) -> Block:
    """It takes in the block's fence or directive."""
    block, holder = piece.block, piece.holder
    if isinstance(block, PageBlock):
        path, (above, below) = block.location.path, block.markup_lines
        first, last = block.location.line - above, block.location.line + len(piece) - 1 + below
    else:
        assert holder
        assert isinstance(block, TextBlock)
        end = block.numbers[-1] + (block.origin == "fence")
        path, first, last = holder.origins.span(holder.docstring, block.start, end) or (
            holder.path,
            0,
            0,
        )
    language = language_of(block)
    return Block(
        path=path, line=first, end_line=last, language=language, status=status, reason=reason
    )


def language_of(block: CodeBlock) -> str:
    if language := other_language(block):
        return language
    if block.directive != "testoutput" and (kind := kind_of(block)):
        return "pycon" if kind != "testcode" and ">>>" in block.text else "python"
    return "" if block.language in ("default", "none") else block.language


def in_blocks(piece: Piece) -> Iterator[tuple[Piece, int]]:
    """A copy joins a docstring's paragraphs of prompts. Yield each, with its offset."""
    block, holder = piece.block, piece.holder
    if not (holder and isinstance(block, TextBlock) and block.origin == "paragraph"):
        yield piece, 0
        return
    for own in read_docstring(holder.docstring.text or ""):
        if own.numbers[0] in block.numbers:
            yield replace(piece, block=own), block.numbers.index(own.numbers[0])


def run_entries(session: Session, outcome: Outcome) -> Iterator[Block]:
    example, start, outputs = session.example, 0, dict(session.outputs)
    failed = {problem.line for problem in outcome.problems}
    ran, excused = set(outcome.ran), dict(outcome.excused)
    lent = {statement.line for statement in example.statements if statement.role == "earlier"}
    for whole in session.pieces:
        is_written = isinstance(whole.block, PageBlock | TextBlock) and not whole.is_loan
        for piece, offset in in_blocks(whole) if is_written else ():
            lines = range(start + offset, start + offset + len(piece))
            if not (kind_of(piece.block) and lent.isdisjoint(lines)):
                continue
            reason = next((excused[line] for line in lines if line in excused), None)
            if not failed.isdisjoint(lines):
                entry = entry_of(piece, "failed")
            elif not ran.isdisjoint(lines):
                entry = entry_of(piece, "passed", reason and f"in part skipped: {reason}")
            else:
                usual = _NOT_REACHED if outcome.problems else "it holds no statement that runs"
                entry = entry_of(piece, "skipped", reason or outcome.reason or usual)
            yield entry
            if output := outputs.get(lines.start):
                yield entry_of(output, entry.status, entry.reason)
        start += len(whole)
