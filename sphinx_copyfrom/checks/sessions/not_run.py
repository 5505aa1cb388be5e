"""Count the Python blocks that nothing runs, so that no pass claims more than it proved."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.location import Location
from ...core.report import NotRun
from ...sources.document import CodeBlock, Document
from ..base import Check, Context
from .building import Piece, Place
from .kinds import DESCRIPTIONS, docstring_kinds, kind_of, page_kinds
from .pages import docstring_pieces, is_run, shown_by_autodoc
from .skipping import skips_of


@dataclass(frozen=True)
class IdleBlock:
    location: Location
    reason: str
    setting: str | None


def _idle_blocks(document: Document, context: Context) -> Iterator[IdleBlock]:
    settings = context.settings
    pieces = [(Piece(block, [Place(block.location)]), False) for block in document.code_blocks]
    if settings.run and settings.run_inline:  # otherwise nobody asked for an import
        for directive, docstrings in shown_by_autodoc(document, context).items():
            for docstring in docstrings:
                pieces += [
                    (p, True) for p in docstring_pieces(docstring, directive.location, context)
                ]
    for (block, places), is_shown in pieces:
        kind = kind_of(block)
        is_example = block.directive not in ("testoutput", "testsetup", "testcleanup")
        if kind and is_example and (why := _why_idle(block, kind, is_shown, context)):
            yield IdleBlock(places[0].location, *why)


def _why_idle(
    block: CodeBlock, kind: str, is_shown: bool, context: Context
) -> tuple[str, str | None] | None:
    settings, description = context.settings, DESCRIPTIONS[kind]
    if kind == "other":
        return description, None
    if not settings.run:
        return "running is off", "run = true"
    if is_shown and settings.run_docstrings and kind in docstring_kinds(settings):
        return None
    if kind not in page_kinds(settings):
        setting = f'"{kind}" in run-blocks'
        return description, setting if settings.run_inline else f"run-inline = true and {setting}"
    if not settings.run_inline:
        return description, "run-inline = true"
    if is_shown and not settings.run_autodoc:
        return "blocks in docstrings that autodoc shows", "run-autodoc = true"
    if not is_run(block, page_kinds(settings), context):
        return description, "doctest_test_doctest_blocks in conf.py"
    if any(reason for reason, _ in skips_of(block, 0)):
        return "blocks whose fence skips them", None
    return None


CHECK = Check[IdleBlock](
    name="",
    rules=(),
    parts=_idle_blocks,
    run=lambda block, _: [NotRun(reason=block.reason, setting=block.setting, count=1)],
    needs_whole_page=False,
)
