"""Do the examples that are written in a page work, one after another?"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from ...core.location import Location, relative_path
from ...library.answers import DocstringInfo
from ...sources.document import CodeBlock, Document
from ...sources.scanning import scan_blocks
from ..base import Check, Context
from .autodoc import autodoc_questions, shown_docstrings
from .building import Piece, Place, Session, build_sessions
from .kinds import is_other_language, kind_of, page_kinds, paragraph_group
from .running import SESSION_RULES, run_session, session_template

_TARGET = "<inline>"  # what reports and baselines call a page's own blocks
_MARKERS = ("skip", "clear-namespace")


def is_run(block: CodeBlock, kinds: Collection[str], context: Context) -> bool:
    if block.origin == "paragraph" and not paragraph_group(context.conf):
        return False
    if is_other_language(block, context.settings):
        return False
    return kind_of(block) in kinds or block.directive in _MARKERS


def docstring_pieces(
    docstring: DocstringInfo, fallback: Location, context: Context, shown_at: Location | None = None
) -> Iterator[Piece]:
    """A docstring that a page shows is reported at the directive that shows it."""
    for block in scan_blocks((docstring.text or "").split("\n"), "docstring"):
        if kind_of(block) or block.directive in _MARKERS:
            origin = context.library.origins.of(docstring)
            lines = [
                origin.at(block.start + n) if origin else fallback
                for n in range(max(len(block.lines), 1))
            ]
            yield Piece(
                block, [Place(shown_at, line) if shown_at else Place(line) for line in lines]
            )


def shown_by_autodoc(document: Document, context: Context) -> dict[CodeBlock, list[DocstringInfo]]:
    directives = [
        block
        for block in document.code_blocks
        if block.directive.startswith("auto") and not block.lines
    ]
    context.library.ask(q for block in directives for q in autodoc_questions(block, context))
    return {block: list(shown_docstrings(block, context)) for block in directives}


def page_sessions(document: Document, context: Context) -> Iterator[Session]:
    shown = shown_by_autodoc(document, context) if context.settings.run_autodoc else {}
    pieces: list[Piece] = []
    for block in document.code_blocks:
        start = block.location
        for docstring in shown.get(block, ()):
            pieces += docstring_pieces(docstring, start, context, shown_at=start)
        lines = range(start.line, start.line + max(len(block.lines), 1))
        pieces.append(Piece(block, [Place(Location(start.path, line)) for line in lines]))
    pieces = [
        piece
        for piece in pieces
        if is_run(piece.block, page_kinds(document, context.settings), context)
    ]
    if not pieces:
        return
    code = "\n".join(
        [str(context.conf.names.get("doctest_global_setup")), *(p.block.text for p in pieces)]
    )
    imported = re.findall(r"^\s*(?:>>> )?(?:import|from) (\w+)", code, re.MULTILINE)
    imported += [docstring.module.partition(".")[0] for own in shown.values() for docstring in own]
    package = next((name for name in imported if name in context.packages), "builtins")
    names = [relative_path(piece.places[0].location.path, context.root) for piece in pieces]
    template = session_template(_TARGET, package, "builtins", set(names), context)
    texts = frozenset(docstring.text or "" for own in shown.values() for docstring in own)
    yield from build_sessions(pieces, replace(template, docstrings=texts), context)


CHECK = Check[Session](
    name="inline",
    rules=SESSION_RULES,
    switches=("run", "run_inline"),
    parts=page_sessions,
    examples=lambda session, _: [session.example],
    run=lambda session, context: run_session(session, _TARGET, context),
    label=lambda _: "inline",
    subject_prefix=_TARGET,
)
