"""Do the examples that are written in a page work, one after another?"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ...core.project_folder import skip_names
from ...sources.document import Document, PageBlock
from ..base import Check, Context
from ..history import is_in_old_block
from .building import Session, session_template
from .kinds import kind_of
from .pieces import Piece, docstring_pieces
from .planning import plan_sessions
from .running import SESSION_RULES, run_session
from .shown import shown_by_autodoc
from .status import Where, where_is
from .tools import runs_of_page
from .whole_scripts import Fragment

_TARGET = "<inline>"  # what reports and baselines call a page's own blocks
_GENERATED = "the code that conf.py or an extension puts in this page"


def page_pieces(
    document: Document, context: Context, with_autodoc: bool
) -> Iterator[tuple[Piece, Where]]:
    """In the order in which the page shows them."""
    shown = shown_by_autodoc(document, context) if with_autodoc else {}
    for block in _with_expected_outputs(document.code_blocks):
        for holder in shown.get(block, ()) if shown and not block.lines else ():
            yield from ((piece, "shown") for piece in docstring_pieces(holder, block.location))
        if context.settings.like == "sybil" and _is_python_cell(block, document):
            block = replace(block, directive="code-block", language="python")
        is_old = is_in_old_block(block.location, document, context)
        setting = _GENERATED if block.is_generated else ""
        yield Piece(block, setting=setting, is_old=is_old), where_is(document)


def _is_python_cell(block: PageBlock, document: Document) -> bool:
    """Sybil runs these among the page's other blocks."""
    return (block.directive, block.argument) == ("code-cell", "python") and not document.is_program


def _with_expected_outputs(blocks: Sequence[PageBlock]) -> list[PageBlock]:
    """A marker of pytest-codeblocks makes its neighbours a `testcode` and its `testoutput`."""
    blocks = list(blocks)
    for at, block in enumerate(blocks[1:-1], 1):
        if block.directive == "expected-output" and kind_of(blocks[at - 1]) == "scripts":
            blocks[at - 1] = replace(blocks[at - 1], directive="testcode")
            blocks[at + 1] = replace(blocks[at + 1], directive="testoutput")
    return blocks


def page_sessions(document: Document, context: Context) -> list[Session]:
    return [part for part in context.once_for(page_plan, document) if isinstance(part, Session)]


def page_plan(document: Document, context: Context) -> Iterator[Session | Fragment]:
    if every := list(page_pieces(document, context, context.settings.run_autodoc)):
        runs = runs_of_page(document.path, not document.is_extra, context)
        yield from plan_sessions(every, runs, _template, context)


def _template(pieces: Sequence[Piece], context: Context) -> Session:
    code = [str(context.conf.names.get("doctest_global_setup")), *(p.block.text for p in pieces)]
    imported = re.findall(r"^\s*(?:>>> )?(?:import|from) (\w+)", "\n".join(code), re.MULTILINE)
    imported += [
        piece.holder.docstring.module.partition(".")[0] for piece in pieces if piece.holder
    ]
    imported += re.findall(r"(?m)^(?:import|from) (\w+)", context.settings.setup)
    package = next((name for name in imported if name in context.packages), "builtins")
    names = context.once(_skip_names, frozenset(piece.start.path for piece in pieces))
    return replace(session_template(_TARGET, package, "builtins", names, context), subject=_TARGET)


def _skip_names(files: frozenset[str], context: Context) -> list[str]:
    return sorted(skip_names(files, context.root), key=lambda name: (name.startswith(".."), name))


def _unmatched_keys(documents: Collection[Document], context: Context) -> Iterator[str]:
    keys = [key for key in context.settings.skip if "#" in key]
    sessions = [s for page in documents if keys for s in page_sessions(page, context)]
    used = {statement.skip_key for s in sessions for statement in s.example.statements}
    for key in keys:
        name, _, hashed = key.rpartition("#")
        if name.partition(".")[0] not in context.packages and hashed not in used:
            yield f"skip names {key!r}, but that code has changed or is gone; remove the entry"


CHECK = Check[Session](
    name="inline",
    rules=SESSION_RULES,
    switches=("run", "run_inline"),
    parts=page_sessions,
    examples=lambda session, _: [session.example],
    run=run_session,
    unmatched=_unmatched_keys,
    label=lambda _: "inline",
    subject_prefix=_TARGET,
)
