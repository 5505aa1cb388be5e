"""Are the names and calls right in a copied example?"""

from collections.abc import Iterator
from dataclasses import replace

from ...core.findings import Finding
from ...core.report import Block
from ...sources.document import Document, Reference
from ..base import Check, Context, Tally
from ..examples import session_of
from ..references import docstring_questions, resolve
from ..sessions.extents import entry_of, in_blocks
from ..sessions.pieces import Holder, Piece
from .blocks import new_follower, read_block
from .judging import is_ignored, judge, use_questions
from .pages import RULES, is_left_out
from .running import is_settled
from .uses import Fault, Use


def _references(document: Document, context: Context) -> list[Reference]:
    return [r for r in document.references if not is_left_out(r.location, context)]


def _items(reference: Reference, context: Context) -> list[Use | Fault]:
    resolved = context.once(resolve, reference)
    if isinstance(resolved, Finding):
        return []
    follower = new_follower(context, resolved.docstring.module)
    *_, items = (list(read_block(block, follower)) for block in resolved.blocks)
    return [item for item in items if not is_ignored(item, context)]


def _run(reference: Reference, context: Context) -> Iterator[Finding | Tally | Block]:
    resolved, origins = context.once(resolve, reference), context.library.origins
    if isinstance(resolved, Finding):
        return
    session = (
        context.once(session_of, reference) if reference.run and context.settings.run else None
    )
    if not session and resolved.block.is_python:
        reason = "marked no-run" if context.settings.run else "running is off"
        for piece, _ in in_blocks(
            Piece(resolved.block, Holder(resolved.object_path, resolved.docstring, origins))
        ):
            yield replace(entry_of(piece, "read", reason), is_python=True)
    for result in (r for item in context.once(_items, reference) for r in judge(item, context)):
        if isinstance(result, Tally):
            yield result
        elif not session or not is_settled(
            session, session.example.first_test_line + result.word.line, result, context
        ):
            origin, line = origins.of(resolved.docstring), resolved.block.numbers[result.word.line]
            yield result.at(reference.location, origin.at(line) if origin else None)


CHECK = Check[Reference](
    name="usage",
    rules=RULES,
    switches=("usage",),
    parts=_references,
    questions=docstring_questions,
    later_questions=lambda reference, context: (
        question for item in context.once(_items, reference) for question in use_questions(item)
    ),
    run=_run,
    needs_packages=True,
)
