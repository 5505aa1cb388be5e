"""Do the examples that are written in a page work, one after another?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core.project_folder import skip_names
from ...sources.document import Document
from ..base import Check, Context
from .building import Session, build_sessions, session_template
from .kinds import kind_of
from .pieces import Piece, docstring_pieces
from .running import SESSION_RULES, run_session
from .shown import shown_by_autodoc
from .status import Where, takes_part, where_is

_TARGET = "<inline>"  # what reports and baselines call a page's own blocks
_GENERATED = "the code that conf.py or an extension puts in this page"


def page_pieces(
    document: Document, context: Context, with_autodoc: bool
) -> Iterator[tuple[Piece, Where]]:
    """In the order in which the page shows them."""
    shown = shown_by_autodoc(document, context) if with_autodoc else {}
    for block in document.code_blocks:
        for holder in shown.get(block, ()) if shown and not block.lines else ():
            yield from ((piece, "shown") for piece in docstring_pieces(holder, block.location))
        yield Piece(block, setting=_GENERATED if block.is_generated else ""), where_is(document)


def page_sessions(document: Document, context: Context) -> Iterator[Session]:
    every = page_pieces(document, context, context.settings.run_autodoc)
    pieces = [piece for piece, where in every if takes_part(piece.block, where, context)]
    if not any(kind_of(piece.block) for piece in pieces):
        return
    code = [str(context.conf.names.get("doctest_global_setup")), *(p.block.text for p in pieces)]
    imported = re.findall(r"^\s*(?:>>> )?(?:import|from) (\w+)", "\n".join(code), re.MULTILINE)
    imported += [
        piece.holder.docstring.module.partition(".")[0] for piece in pieces if piece.holder
    ]
    package = next((name for name in imported if name in context.packages), "builtins")
    files = {piece.start.path for piece in pieces}
    names = skip_names(files, context.root) if context.settings.skip else ()
    template = session_template(_TARGET, package, "builtins", names, context)
    yield from build_sessions(pieces, replace(template, subject=_TARGET), context)


CHECK = Check[Session](
    name="inline",
    rules=SESSION_RULES,
    switches=("run", "run_inline"),
    parts=page_sessions,
    examples=lambda session, _: [session.example],
    run=run_session,
    label=lambda _: "inline",
    subject_prefix=_TARGET,
)
