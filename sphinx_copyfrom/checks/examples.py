"""Does a reference's example work?"""

import builtins
from collections.abc import Iterator
from dataclasses import replace

from ..core.findings import Finding
from ..core.report import Block, CheckedReference
from ..examples.example import Example
from ..sources.docstrings import read_docstring
from ..sources.document import Reference, TextBlock
from .base import Check, Context
from .references import ResolvedReference, docstring_questions, references_of, report_entry, resolve
from .sessions.building import Session, build_sessions, module_setup, session_template
from .sessions.kinds import is_marker
from .sessions.pieces import Holder, Piece
from .sessions.rules import FAILURES, FLAKY_EXAMPLE, IMPLICIT_NAME, NOTES
from .sessions.running import run_session


def example_of(resolved: ResolvedReference, context: Context) -> Example:
    return copied_session(resolved, context).example


def copied_session(resolved: ResolvedReference, context: Context) -> Session:
    path, block, docstring = resolved.object_path, resolved.block, resolved.docstring
    spellings = [resolved.target, path, f"{path}:{block.name}"]
    package, name = path.partition(".")[0], path.rpartition(".")[2]
    template = session_template(resolved.target, package, docstring.module, spellings, context)
    example = replace(
        template.example,
        written_in="docstring",
        name="__main__",
        is_copied=True,
        with_module_names=False,
        # A function named like a builtin is what its own examples mean by that name.
        shadowed_builtin=name if hasattr(builtins, name) and name[0] != "_" else None,
    )
    if not block.is_python:
        example = replace(example, skip=f"the block is {block.language}, not Python")
    template = replace(
        template, example=example, subject=resolved.target, location=resolved.location
    )
    if example.skip:
        return template
    pieces = _pieces_up_to(resolved, context)
    copied = next(piece for piece in pieces if piece.block is block)
    return next(build_sessions(pieces, template, context, copied))


def _pieces_up_to(resolved: ResolvedReference, context: Context) -> list[Piece]:
    """The copied block and those above it, with what a page does not show: setup and markers."""
    docstring = resolved.docstring
    hidden = [
        block
        for block in read_docstring(docstring.text or "")
        if block.directive in ("testsetup", "testcleanup")
        or (block.start < resolved.block.start and _steers_or_lends(block))
    ]
    holder = Holder(resolved.object_path, docstring, context.library.origins)
    blocks = sorted([*resolved.blocks, *hidden], key=lambda block: block.start)
    pieces = [Piece(block, holder, resolved.location) for block in blocks]
    if context.settings.run_docstrings:  # otherwise the module's docstring is not an example
        pieces += module_setup(docstring.module, pieces, context)
    return pieces


def _steers_or_lends(block: TextBlock) -> bool:
    is_hidden_code = block.directive == "invisible-code-block" and block.is_python
    return is_marker(block) or is_hidden_code or block.directive == "testcode"


def session_of(reference: Reference, context: Context) -> Session | None:
    resolved = context.once(resolve, reference)
    return None if isinstance(resolved, Finding) else copied_session(resolved, context)


def _examples(reference: Reference, context: Context) -> list[Example]:
    session = context.once(session_of, reference)
    return [session.example] if session else []


def _run(reference: Reference, context: Context) -> Iterator[CheckedReference | Finding | Block]:
    if session := context.once(session_of, reference):
        entry = report_entry(reference, context.once(resolve, reference))
        yield from run_session(session, context, entry)


CHECK = Check[Reference](
    name="examples",
    rules=(*FAILURES.values(), *NOTES.values(), IMPLICIT_NAME, FLAKY_EXAMPLE),
    switches=("run",),
    parts=lambda document, context: [r for r in references_of(document, context) if r.run],
    questions=docstring_questions,
    examples=_examples,
    run=_run,
    needs_whole_page=False,
)
