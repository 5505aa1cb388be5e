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
from .judging import is_ignored, use_questions
from .pages import RULES, after_imports, docstring_uses, is_left_out
from .placed import PlacedUse


def _references(document: Document, context: Context) -> list[Reference]:
    return [r for r in document.references if not is_left_out(r.location, context)]


def _uses(reference: Reference, context: Context) -> list[PlacedUse]:
    resolved = context.once(resolve, reference)
    if isinstance(resolved, Finding):
        return []
    holder = Holder(resolved.object_path, resolved.docstring, context.library.origins)
    pieces = [Piece(block, holder) for block in resolved.blocks]
    earlier = {(holder.docstring.text, piece.numbers[0]) for piece in pieces[:-1]}
    uses = docstring_uses(pieces, context, earlier)
    return [placed for placed in uses if not is_ignored(placed.item, context)]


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
    imports: dict[str, PlacedUse] = {}
    for placed in context.once(_uses, reference):
        placed = replace(placed, shown_at=reference.location, sessions=[session] if session else [])
        yield from after_imports(placed, imports, Document()).judged(context)


CHECK = Check[Reference](
    name="usage",
    rules=RULES,
    switches=("usage",),
    parts=_references,
    questions=docstring_questions,
    later_questions=lambda reference, context: (
        q for placed in context.once(_uses, reference) for q in use_questions(placed.item)
    ),
    run=_run,
    needs_packages=True,
)
