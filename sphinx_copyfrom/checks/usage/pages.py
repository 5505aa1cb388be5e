"""Are the names and calls right in the prose and the blocks of a page or a module?"""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ...core.findings import Finding
from ...core.globs import matches_path
from ...core.location import Location
from ...library.answers import Question, Unavailable
from ...sources.decoding import open_page
from ...sources.document import CodeBlock, Document, Mention, PageBlock
from ...sources.source import Source, indent_of
from ..base import Check, Context, Tally
from ..changes import REMOVED_NAME
from ..claims import in_packages
from ..history import is_in_old_block
from ..modules import ModuleDocument, holders_of
from ..references import docstring_questions, resolve
from ..sessions.building import Session
from ..sessions.docstrings import module_sessions
from ..sessions.pages import page_sessions
from ..sessions.pieces import Piece, docstring_pieces
from ..sessions.rules import DEPRECATED_USE
from ..sessions.shown import shown_by_autodoc
from ..targets import IMPORT_ERROR, unavailable
from .blocks import new_follower, read_block
from .following import dotted_words
from .judging import is_ignored, later_questions, use_questions
from .placed import PlacedUse
from .prose import prose_uses
from .reading import PageCode, read_code
from .uses import BAD_CALL, BAD_CODE, UNKNOWN_NAME, Fault, Use

RULES = (UNKNOWN_NAME, BAD_CALL, BAD_CODE, DEPRECATED_USE, REMOVED_NAME)
_SPEAKS_OF_DEPRECATION = re.compile(r"deprecat|弃用|废弃", re.IGNORECASE)


def is_left_out(location: Location, context: Context) -> bool:
    globs = context.settings.usage_exclude
    if location.path.endswith((".py", ".pyi")):
        globs += context.settings.exclude
    return bool(globs) and _matches(location.path, globs)


@lru_cache(maxsize=256)
def _matches(path: str, globs: tuple[str, ...]) -> bool:
    return matches_path(Path(path), globs)


def sessions_of(document: Document, context: Context) -> list[Session]:
    settings = context.settings
    sessions = page_sessions(document, context) if settings.run and settings.run_inline else []
    if settings.run and settings.run_docstrings:
        sessions += module_sessions(document, context)
    return sessions


def page_uses(document: Document, context: Context) -> Iterator[PlacedUse]:
    if document.path and is_left_out(Location(document.path, 0), context):
        return
    sessions, code = sessions_of(document, context), read_code(document, context)
    covered: set[tuple[str, int]] = set()
    for signature in (
        document.signatures if context.settings.claims else ()
    ):  # `claims` checks these
        at = signature.location
        if signature.origin != "directive":
            covered.update((at.path, n) for n in range(at.line, max(at.end_line, at.line) + 1))
    packages = set()
    imports: dict[str, PlacedUse] = {}
    every = chain(
        _in_blocks(document, code, context),
        _in_prose(document, code, context),
        _in_autodoc(document, context),
    )
    for placed in every:
        own, use = placed.locate(placed.item.word), placed.item
        if (own.path, own.line) in covered or is_left_out(own, context):
            continue
        placed = replace(placed, sessions=sessions) if sessions else placed
        if not isinstance(use, Use):
            yield placed
        elif not is_ignored(use, context):
            if placed.in_code and is_in_old_block(placed.shown_at or own, document, context):
                placed = replace(placed, item=replace(use, may_fail=True))
            placed = after_imports(placed, imports, document)
            is_first = use.package not in packages and not isinstance(document, ModuleDocument)
            yield replace(placed, is_first=True) if is_first else placed
            packages.add(use.package)


def after_imports(
    placed: PlacedUse, imports: dict[str, PlacedUse], document: Document
) -> PlacedUse:
    """Tie a use to the import of its name. Whatever excuses that import excuses the name too."""
    use = placed.item
    if isinstance(use, Use) and use.is_import:
        imports[use.word.text] = placed
    elif isinstance(use, Use) and use.is_bound:
        source = imports.get(use.word.text)
        if not source or not isinstance(source.item, Use) or source.item.may_fail:
            return replace(placed, item=replace(use, is_bound=False))
        if any(comment.covers(source.location) for comment in document.suppressions):
            return replace(placed, item=replace(use, is_bound=False))
        return replace(placed, bound_by=source)
    return placed


def _in_blocks(document: Document, code: PageCode, context: Context) -> Iterator[PlacedUse]:
    for holder, where in holders_of(document):
        if where != "template":
            read = context.once(_read_with_pages, None)
            pieces = list(docstring_pieces(holder))
            yield from docstring_uses(pieces, context, read, with_module=where != "unimported")
    # With `run-docstrings`, every docstring is read in its module.
    shown = {} if context.settings.run_docstrings else shown_by_autodoc(document, context)
    for block, (uses, faults) in zip(document.code_blocks, code.blocks, strict=True):
        start, about = _margin(block), _about(block, block.owner, block.lead_in) if uses else ()
        items: list[Use | Fault] = [*uses, *faults]
        for item in items:
            yield PlacedUse(item, start, own_names=code.own_names, about=about)
        if block.directive == "literalinclude":
            yield from _in_shown_file(block, Path(document.path), context)
        for holder in shown.get(block, ()) if shown and not block.lines else ():
            for placed in docstring_uses(list(docstring_pieces(holder)), context):
                yield replace(placed, shown_at=block.location)


def _about(block: CodeBlock, owner: str, lead_in: str = "") -> list[str]:
    """A block that speaks of a deprecation is there to show it, so it is about all its names."""
    is_meant = _SPEAKS_OF_DEPRECATION.search(lead_in + block.text)
    return [owner, *(re.findall(r"\w+", block.text) if is_meant else ())]


def _read_with_pages(_: None, context: Context) -> set[tuple[str | None, int]]:
    """The blocks of docstrings that are read where a page shows them: each text, and first line."""
    found: set[tuple[str | None, int]] = set()
    pages = () if context.settings.run_docstrings else context.pages
    references = (reference for page in pages for reference in page.references)
    context.library.ask(q for one in references for q in docstring_questions(one, context))
    for page in pages:
        for holder in chain.from_iterable(shown_by_autodoc(page, context).values()):
            found.update((holder.docstring.text, p.numbers[0]) for p in docstring_pieces(holder))
        for resolved in (context.once(resolve, reference) for reference in page.references):
            if not isinstance(resolved, Finding):
                found.update((resolved.docstring.text, line) for line in resolved.block.numbers)
    return found


def shown_language(directive: CodeBlock) -> str:
    """Of the file that a `literalinclude` shows."""
    return directive.attribute("language") or Path(directive.argument).suffix[1:] or "none"


def shown_file(directive: PageBlock, page: Path, context: Context) -> tuple[str, CodeBlock] | None:
    """The path and the code of a Python file that a `literalinclude` shows.

    The whole file is read, since the part that the page shows depends on the rest.
    """
    name = directive.shown_name
    path = os.path.abspath(context.root / name[1:] if name.startswith("/") else page.parent / name)
    block = CodeBlock(lines=(), language=shown_language(directive))
    source = block.is_python and open_page(Path(path), context.conf.encoding)
    # Sphinx reports a file that it cannot read.
    return (path, replace(block, lines=tuple(source.lines))) if isinstance(source, Source) else None


def _in_shown_file(directive: PageBlock, page: Path, context: Context) -> Iterator[PlacedUse]:
    if shown := shown_file(directive, page, context):
        path, block = shown
        follower, about = new_follower([block], context), _about(block, "")
        for item in read_block(block, follower):
            start, names = Location(path, 1, 1), follower.own_names
            yield PlacedUse(item, start, directive.location, own_names=names, about=about)


def docstring_uses(
    pieces: Sequence[Piece],
    context: Context,
    read_elsewhere: Collection[tuple[str | None, int]] = (),
    with_module: bool = True,
) -> Iterator[PlacedUse]:
    """Without `with_module`, the module's names are not used, so it need not be imported."""
    if not (pieces and (holder := pieces[0].holder)):
        return
    module = holder.docstring.module * with_module
    follower = new_follower((piece.block for piece in pieces), context, module)
    for piece in pieces:
        items = list(read_block(piece.block, follower))
        if items and (holder.docstring.text, piece.numbers[0]) not in read_elsewhere:
            lines = list(zip(piece.block.lines, (p.location for p in piece.places), strict=False))
            about, names = _about(piece.block, holder.path), follower.own_names
            for item in items:
                start = lines[item.word.line][1]
                yield PlacedUse(item, start, lines=lines, own_names=names, about=about)


def _margin(block: PageBlock) -> Location:
    at, indent = block.location, len(indent_of("".join(block.lines[:1])))
    return Location(at.path, at.line, max(at.column - indent, 1))


def _in_prose(document: Document, code: PageCode, context: Context) -> Iterator[PlacedUse]:
    """Prose may name what is deprecated in a docstring, or on the page that documents it."""
    about = [name for claim in document.named_objects for name in claim.subject.names]
    for paragraph in document.paragraphs:
        if not document.path or _SPEAKS_OF_DEPRECATION.search(paragraph.text):
            about += re.findall(r"\w+", paragraph.text)
    known = code.own_names.union(
        name.rpartition(".")[2] for claim in document.signatures for name in claim.subject.names
    )
    for placed in prose_uses(document, code.spans, context):
        use = placed.item
        is_bare_role = isinstance(use, Use) and use.attributes == (use.word,)
        if not (is_bare_role and use.word.text in known):
            yield replace(placed, about=about)


def _in_autodoc(document: Document, context: Context) -> Iterator[PlacedUse]:
    """The objects that autodoc and autosummary are asked to show."""
    for mentions, in_code in ((document.mentions, False), (document.summary_rows, True)):
        for mention in in_packages(mentions, context.packages):
            if use := _use_of(mention):
                about = mention.subject.names
                yield PlacedUse(use, mention.location, in_code=in_code, about=about)


def _use_of(mention: Mention) -> Use | None:
    names, width = mention.subject.names, mention.location.end_column - mention.location.column
    # Under `currentmodule:: lib`, `lib.f` is not `lib.lib.f`.
    names = tuple(n for n in names if not any(n.endswith(f".{other}") for other in names))
    parts = names[0].split(".")
    tails = [".".join(parts[start:]) for start in range(len(parts))]
    written = next((tail for tail in tails if len(tail) <= width), parts[-1])
    root, *rest = words = dotted_words(written, 0, max(width - len(written), 0))
    holders = [name.removesuffix(written) for name in names if f".{name}".endswith(f".{written}")]
    if rest and root.text.islower():  # a package, which may be another one, as in `os.path.join`
        return Use(root, tuple(holder + root.text for holder in holders), tuple(rest))
    return Use(root, tuple(own[:-1] for own in holders), tuple(words)) if all(holders) else None


def placed_questions(placed: PlacedUse, context: Context) -> list[Question]:
    if not isinstance(placed.item, Use):
        return []
    return use_questions(placed.item) + [Question("use", placed.item.package)] * placed.is_first


def _run(placed: PlacedUse, context: Context) -> Iterator[Finding | Tally]:
    if placed.is_first and isinstance(placed.item, Use):
        package, library = placed.item.package, context.library
        if isinstance(answer := library.answer(Question("use", package)), Unavailable):
            yield unavailable(placed.location, package, answer, library, UNKNOWN_NAME)
    yield from placed.judged(context)


CHECK = Check[PlacedUse](
    name="usage",
    rules=(*RULES, IMPORT_ERROR),
    switches=("usage",),
    parts=lambda document, context: context.once_for(page_uses, document),
    questions=placed_questions,
    later_questions=lambda placed, context: later_questions(placed.item, context),
    run=_run,
    needs_packages=True,
)
