"""List each block that no session runs, with the reason, so none is passed over in silence."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..core.location import Location
from ..core.report import Block
from ..library.cache.store import digest
from ..sources.docstrings import read_docstring
from ..sources.document import CodeBlock, Document
from ..sources.mkdocs.snippets import is_snippet_line
from ..sources.notebooks.cells import other_language
from ..sources.source import Source
from ..sources.syntaxes import scan_blocks
from ..sources.syntaxes.includes import FOREIGN_INCLUDE, is_foreign_include
from ..sources.unsaved import exists
from .base import Check, Context
from .commands.shell import SHELL_LANGUAGE
from .modules import ModuleDocument, UnreadPackage, holders_in_file
from .sessions.building import Session
from .sessions.docstrings import module_plan
from .sessions.extents import entry_of
from .sessions.kinds import kind_of
from .sessions.pages import page_pieces, page_plan
from .sessions.pieces import Holder, Piece
from .sessions.status import Idle, Where, why_idle
from .sessions.tools import run_of_module, runs_of_page
from .sessions.whole_scripts import Fragment
from .usage.blocks import is_read_as_python
from .usage.pages import is_left_out, shown_language

_Key = tuple[Holder | None, CodeBlock]
_SHOWS_CODE = (
    "",
    "code",
    "code-block",
    "code-tab",
    "sourcecode",
    "literalinclude",
    "parsed-literal",
)
_RUNS_COMMANDS = ("command-output", "program-output", "prompt")
_INCLUDING = "lines that include a file"
_OUTSIDE = Idle("in the docstrings of a package outside the project", "run-docstrings = true")


@dataclass(frozen=True)
class Listing:
    location: Location
    blocks: tuple[Block, ...]


def _parts(document: Document, context: Context) -> Iterator[Listing]:
    if isinstance(document, UnreadPackage):
        blocks = _unread_package(document, context)
    elif isinstance(document, ModuleDocument):
        blocks = tuple(_in_module(document, context))
    else:
        blocks = tuple(_in_page(document, context))
    if blocks:
        yield Listing(Location(blocks[0].path, 0), blocks)


def _in_page(document: Document, context: Context) -> Iterator[Block]:
    settings = context.settings
    runs = settings.run and settings.run_inline
    taken, fragments = _planned(context.once_for(page_plan, document) if runs else ())
    own = runs_of_page(document.path, not document.is_extra, context)[0].context
    # Docstrings are not imported only to be counted, and those of the packages have a listing.
    with_autodoc = runs and not settings.own_packages
    for piece, where in [*page_pieces(document, context, with_autodoc), *_included(document)]:
        if (key := (piece.holder, piece.block)) not in taken and _is_code(piece.block):
            yield (entry := _entry(piece, where, fragments.get(key, ""), own))
            yield from _snippet_file(piece.block, entry, context)


def _snippet_file(block: CodeBlock, entry: Block, context: Context) -> Iterator[Block]:
    """`entry` is that of the line that includes it."""
    name = block.attribute("snippet")
    if name and exists(path := os.path.abspath(context.root / name[1:])):
        last = Source.for_display(path).text.rstrip().count("\n") + 1
        reason = (entry.reason or "").replace(_INCLUDING, "files that pages include")
        yield replace(entry, path=path, line=1, end_line=last, reason=reason)


def _planned(plan: Iterable[Session | Fragment]) -> tuple[set[_Key], dict[_Key, str]]:
    """The blocks that sessions run, and for each fragment the reason why it is one."""
    taken: set[_Key] = set()
    fragments = {}
    for part in plan:
        if isinstance(part, Fragment):
            fragments[part.piece.holder, part.piece.block] = part.reason
        else:
            pieces = (*part.pieces, *dict(part.outputs).values())
            taken.update((piece.holder, piece.block) for piece in pieces if not piece.is_loan)
    return taken, fragments


def _included(document: Document) -> Iterator[tuple[Piece, Where]]:
    """A page that was not parsed whole lacks the blocks of the files that it includes."""
    for file in () if document.path else document.included:
        if file.endswith((".md", ".rst", ".txt")):
            lines = Source.for_display(file).lines
            for block in scan_blocks(lines, "markdown" if file.endswith(".md") else "rst"):
                yield Piece(block.in_page(Location(file, block.numbers[0] + 1))), "page"


def _in_module(document: ModuleDocument, context: Context) -> Iterator[Block]:
    runs = context.settings.run and context.settings.run_docstrings
    taken, fragments = _planned(context.once_for(module_plan, document) if runs else ())
    own = run_of_module(document.module, context).context
    for holder, where in document.holders:
        for block in filter(_is_code, read_docstring(holder.docstring.text or "")):
            if (holder, block) not in taken:
                entry = _entry(Piece(block, holder), where, fragments.get((holder, block), ""), own)
                if where == "unimported" and kind_of(block):
                    status = "skipped" if document.is_skipped else entry.status
                    entry = replace(entry, status=status, reason=document.why_not_imported)
                yield entry


def _is_code(block: CodeBlock) -> bool:
    if kind_of(block) or block.directive in (FOREIGN_INCLUDE, "literalinclude", *_RUNS_COMMANDS):
        return True
    return bool(block.lines) and block.origin != "comment" and block.directive in _SHOWS_CODE


def _entry(piece: Piece, where: Where, why_fragment: str, context: Context) -> Block:
    block, entry = piece.block, entry_of(piece, "unchecked")
    site = context.conf.site
    foreign = (line for line in block.lines if not (site and is_snippet_line(line, site)))
    if block.directive == FOREIGN_INCLUDE or any(map(is_foreign_include, foreign)):
        return replace(entry, reason="includes of other tools, whose files are not read")
    if block.directive == "literalinclude":
        name, entry = block.attribute("snippet"), replace(entry, language=shown_language(block))
        if name and not exists(os.path.abspath(context.root / name[1:])):
            return replace(entry, reason="includes whose file is not there")
        block = CodeBlock(lines=("pass",), language=entry.language, origin="fence")
        idle: Idle | None = Idle(_INCLUDING if name else "files that literalinclude shows")
    elif why_fragment:
        idle = Idle(why_fragment)
    elif kind_of(block):
        idle = why_idle(block, where, context) or Idle("setup and output that no example uses")
    else:
        idle = Idle("blocks that name no language" if block.is_python else "blocks for other tools")
    is_python = is_read_as_python(block)
    if other_language(block) and idle:
        return replace(entry, reason=idle.reason)
    if not (is_python or kind_of(block)):
        return replace(entry, reason=_what_else(block))
    assert idle
    entry = replace(entry, reason=idle.reason, setting=idle.setting, is_python=True)
    if is_python and where != "template" and not (unread := _why_unread(entry, context)):
        return replace(entry, status="read")
    return (
        replace(entry, reason=f"{idle.reason} ({unread})")
        if is_python and where != "template"
        else entry
    )


def _what_else(block: CodeBlock) -> str:
    if SHELL_LANGUAGE.fullmatch(block.language.lower()) or block.directive in _RUNS_COMMANDS:
        return "shell blocks"
    is_text = block.is_python or block.language in ("none", "text", "txt", "output")
    return "blocks of text or output" if is_text else "blocks in other languages"


def _why_unread(entry: Block, context: Context) -> str:
    if not context.settings.usage:
        return "usage is off"
    if not context.packages:
        return "packages is not set"
    return "excluded" if is_left_out(Location(entry.path, 0), context) else ""


def _unread_package(package: UnreadPackage, context: Context) -> tuple[Block, ...]:
    """A large package has thousands, so the whole list is cached."""
    cache = context.library.cache
    key = "blocks", digest(package.files)
    if (kept := cache.from_files(key)) is None:
        holders = (
            h for file, module in package.files for h in holders_in_file(file, module, context)
        )
        pieces = (Piece(b, h) for h in holders for b in read_docstring(h.docstring.text or ""))
        entries = (entry_of(piece, "unchecked") for piece in pieces if _is_code(piece.block))
        kept = [(e.path, e.line, e.end_line, e.language) for e in entries]
        cache.keep_from_files(key, kept, [file for file, _ in package.files])
    return tuple(
        Block(
            path=path,
            line=line,
            end_line=end,
            language=language,
            status="unchecked",
            **_OUTSIDE._asdict(),
        )
        for path, line, end, language in kept
    )


CHECK = Check[Listing](
    name="",
    rules=(),
    parts=_parts,
    run=lambda listing, _: listing.blocks,
    needs_whole_page=False,
)
