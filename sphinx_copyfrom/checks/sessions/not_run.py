"""Count the Python blocks that nothing runs, so that no pass claims more than it proved."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...core.location import Location
from ...core.report import NotRun
from ...library.answers import DocstringInfo, Question
from ...library.walking import walk_docstrings
from ...sources.document import CodeBlock, Document
from ..base import Check, Context
from .building import Piece, Place
from .docstrings import source_only
from .kinds import (
    DESCRIPTIONS,
    docstring_kinds,
    is_other_language,
    kind_of,
    page_kinds,
    paragraph_group,
)
from .pages import docstring_pieces, shown_by_autodoc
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
        if (
            kind
            and _is_example(block)
            and (why := _why_idle(block, kind, is_shown, document, context))
        ):
            yield IdleBlock(places[0].location, *why)


def _why_idle(
    block: CodeBlock, kind: str, is_shown: bool, document: Document, context: Context
) -> tuple[str, str | None] | None:
    settings, description = context.settings, DESCRIPTIONS[kind]
    if document.cells:
        return "blocks in notebooks", None
    if kind == "other":
        return description, None
    if not settings.run:
        return "running is off", "run = true"
    if is_shown and settings.run_docstrings:  # it is counted with the package's docstrings
        return None
    if kind not in page_kinds(document, settings):
        setting = f'"{kind}" in run-blocks'
        return description, setting if settings.run_inline else f"run-inline = true and {setting}"
    if not settings.run_inline:
        return description, "run-inline = true"
    if is_shown and not settings.run_autodoc:
        return "blocks in docstrings that autodoc shows", "run-autodoc = true"
    if block.origin == "paragraph" and not paragraph_group(context.conf):
        return description, "doctest_test_doctest_blocks in conf.py"
    return _why_left_out(block, context)


def _why_left_out(block: CodeBlock, context: Context) -> tuple[str, str | None] | None:
    """Why a block does not run although its kind does."""
    if is_other_language(block, context.settings):
        return f"code blocks marked {block.language}", f'"{block.language}" in script-languages'
    if any(reason for reason, _ in skips_of(block)):
        return "blocks whose fence skips them", None
    return None


def _idle_docstring_blocks(context: Context) -> Iterator[IdleBlock]:
    settings = context.settings
    kinds, will_run = docstring_kinds(settings), settings.run and settings.run_docstrings
    for package in (settings.packages or ()) if will_run else ():
        found = list(walk_docstrings(Question("members", package), context.library))
        hidden = dict(source_only(found, context))
        for path, docstring in [*found, *hidden.items()]:
            if not isinstance(docstring, DocstringInfo):
                continue
            for block, places in docstring_pieces(docstring, Location(path, 0), context):
                location, kind = places[0].location, kind_of(block)
                if not kind or not _is_example(block) or settings.excludes(Path(location.path)):
                    continue
                if kind not in kinds:
                    yield IdleBlock(location, DESCRIPTIONS[kind], f'"{kind}" in run-blocks')
                elif path in hidden and not settings.source_docstrings:
                    reason = "blocks in docstrings that only the source has"
                    yield IdleBlock(location, reason, "source-docstrings = true")
                elif why := _why_left_out(block, context):
                    yield IdleBlock(location, *why)


def _is_example(block: CodeBlock) -> bool:
    return block.directive not in ("testoutput", "testsetup", "testcleanup")


CHECK = Check[IdleBlock](
    name="",
    rules=(),
    parts=_idle_blocks,
    library_parts=_idle_docstring_blocks,
    run=lambda block, _: [NotRun(reason=block.reason, setting=block.setting, count=1)],
    needs_whole_page=False,
)
