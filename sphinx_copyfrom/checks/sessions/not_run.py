"""Count the Python blocks that nothing runs, so that no pass claims more than it proved."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...core.location import Location
from ...core.report import NotRun
from ...sources.document import Document
from ..base import Check, Context
from .docstrings import module_pieces
from .kinds import kind_of
from .pages import page_pieces
from .pieces import Piece
from .skipping import skips_of
from .status import Idle, Where, why_idle


@dataclass(frozen=True)
class IdleBlock:
    location: Location
    idle: Idle


def _in_page(document: Document, context: Context) -> Iterator[IdleBlock]:
    settings = context.settings
    # Docstrings are left to the count of the package, and are not imported only to be counted.
    with_autodoc = settings.run and settings.run_inline and not settings.run_docstrings
    yield from _idle(page_pieces(document, context, with_autodoc), context)
    yield from _idle(module_pieces(document) if settings.run else (), context)


def _idle(pieces: Iterable[tuple[Piece, Where]], context: Context) -> Iterator[IdleBlock]:
    for piece, where in pieces:
        block = piece.block
        if not kind_of(block) or block.directive in ("testoutput", "testsetup", "testcleanup"):
            continue
        is_skipped = any(reason for reason, _ in skips_of(block))
        skipped = Idle("blocks whose fence skips them") if is_skipped else None
        if idle := why_idle(block, where, context) or skipped:
            yield IdleBlock(piece.places[0].origin or piece.places[0].location, idle)


CHECK = Check[IdleBlock](
    name="",
    rules=(),
    parts=_in_page,
    run=lambda block, _: [NotRun(reason=block.idle.reason, setting=block.idle.setting, count=1)],
    needs_whole_page=False,
)
