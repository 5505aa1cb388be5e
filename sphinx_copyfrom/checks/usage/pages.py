"""Are the names and calls right in the prose and the blocks of a page or a module?"""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path

from ...core.findings import Finding, Fix
from ...core.globs import matches_path
from ...core.location import Location
from ...library.answers import Question, Unavailable
from ...sources.decoding import open_page
from ...sources.document import CodeBlock, Document, PageBlock
from ...sources.source import Edit, Source, indent_of
from ..base import Check, Context, Tally
from ..claims import in_packages
from ..fixes.making import fix_of, only_a_guess, with_fixes
from ..fixes.old_names import require_not_meant
from ..history import is_in_history_file, is_in_old_block
from ..modules import holders_of
from ..references import docstring_questions, resolve
from ..sessions.building import Session
from ..sessions.docstrings import module_sessions
from ..sessions.pages import page_sessions
from ..sessions.pieces import Holder, docstring_pieces
from ..sessions.shown import shown_by_autodoc
from ..targets import IMPORT_ERROR, unavailable
from .blocks import new_follower, read_block, read_blocks
from .following import dotted_words
from .judging import corrected_questions, is_ignored, judge, stays_missing, use_questions
from .running import is_settled_at
from .uses import BAD_CALL, BAD_CODE, UNKNOWN_NAME, Fault, Use, Word

RULES = (UNKNOWN_NAME, BAD_CALL, BAD_CODE)


@dataclass(frozen=True)
class PlacedUse:
    """A use, or a fault that needs no library, and where its block or its name starts."""

    item: Use | Fault
    start: Location  # with the column of the block's margin
    shown_at: Location | None = None  # the directive, if it is in a docstring or another file
    in_code: bool = True
    is_first: bool = False  # whether it is the page's first use of its package
    sessions: Sequence[Session] = field(default=(), compare=False)  # those that may run its line

    def __hash__(self) -> int:
        """A site has thousands of uses, so only a few fields are hashed."""
        return hash((self.start.path, self.start.line, self.item.word))

    @cached_property
    def location(self) -> Location:
        return self.shown_at or self.locate(self.item.word)

    def locate(self, word: Word) -> Location:
        if not self.start.column:  # a docstring, whose lines may not be those of its file
            return self.start
        line, column = self.start.line + word.line, self.start.column + word.column
        return Location(self.start.path, line, column, line, column + len(word.text))

    def judged(self, context: Context) -> Iterator[Finding | Tally]:
        for result in judge(self.item, context):
            if not isinstance(result, Fault):
                yield result
            elif not is_settled_at(self.locate(result.word), result, self.sessions, context):
                yield self._finding(result, context)

    def _finding(self, fault: Fault, context: Context) -> Finding:
        own = self.locate(fault.word)
        origin = own if self.shown_at and own != self.shown_at else None
        finding = fault.at(self.shown_at or own, origin)
        is_in_page = self.start.column and not self.shown_at  # `fix` edits no docstring's code
        if is_in_page and fault.replacement and not stays_missing(self.item, context):
            return with_fixes(finding, context, partial(self._fixes, fault, fault.replacement))
        return finding

    def _fixes(self, fault: Fault, new: str, file: Source) -> Iterator[Fix]:
        """Punctuation has one right form. A name that looks like the written one is a guess."""
        old, at = fault.word.text, self.locate(fault.word)
        start = file.offset(at.line) + at.column - 1
        if not file.text.startswith(old, start):  # as when the block is indented with tabs
            return
        edit = Edit(start, start + len(old), new.replace("_", "\\_") if "\\_" in old else new)
        if fault.suggestion:
            require_not_meant(file, at.line, new, in_code=self.in_code)
            doubt = only_a_guess(fault.suggestion)
            yield fix_of(file, [edit], f"{old} is now {new}", doubt=doubt, in_code=self.in_code)
        else:
            yield fix_of(file, [edit], fault.message, in_code=self.in_code)


def is_left_out(location: Location, context: Context) -> bool:
    globs = context.settings.usage_exclude
    if location.path.endswith((".py", ".pyi")):
        globs += context.settings.exclude
    return bool(globs) and _matches(location.path, globs)


@lru_cache(maxsize=256)
def _matches(path: str, globs: tuple[str, ...]) -> bool:
    return matches_path(Path(path), globs)


def page_uses(document: Document, context: Context) -> Iterator[PlacedUse]:
    settings = context.settings
    if document.path and is_left_out(Location(document.path, 0), context):
        return
    sessions: list[Session] = []
    if settings.run and settings.run_inline:
        sessions += page_sessions(document, context)
    if settings.run and settings.run_docstrings:
        sessions += module_sessions(document, context)
    covered: set[tuple[str, int]] = set()
    for signature in document.signatures if settings.claims else ():  # `claims` checks these
        at = signature.location
        if signature.origin != "directive":
            covered.update((at.path, n) for n in range(at.line, max(at.end_line, at.line) + 1))
    packages = set()
    finders = _in_blocks, _in_prose, _in_autodoc
    for placed in (placed for find in finders for placed in find(document, context)):
        own, use = placed.locate(placed.item.word), placed.item
        if (own.path, own.line) in covered or is_left_out(own, context):
            continue
        placed = replace(placed, sessions=sessions) if sessions else placed
        if not isinstance(use, Use):
            yield placed
        elif not is_ignored(use, context):
            if placed.in_code and is_in_old_block(placed.shown_at or own, document, context):
                placed = replace(placed, item=replace(use, may_fail=True))
            is_first = use.package not in packages and not holders_of(document)
            yield replace(placed, is_first=True) if is_first else placed
            packages.add(use.package)


def _in_blocks(document: Document, context: Context) -> Iterator[PlacedUse]:
    for holder, where in holders_of(document):
        if where != "template":
            read = context.once(_read_with_pages, None)
            yield from docstring_uses(holder, context, read, with_module=where != "unimported")
    # With `run-docstrings`, every docstring is read in its module.
    shown = {} if context.settings.run_docstrings else shown_by_autodoc(document, context)
    for block, items in zip(document.code_blocks, read_blocks(document, context), strict=True):
        start = _margin(block)
        yield from (PlacedUse(item, start) for item in items)
        if block.directive == "literalinclude":
            yield from _in_shown_file(block, Path(document.path), context)
        for holder in shown.get(block, ()) if shown and not block.lines else ():
            for placed in docstring_uses(holder, context):
                yield replace(placed, shown_at=block.location)


def _read_with_pages(_: None, context: Context) -> set[tuple[str | None, int]]:
    """The blocks of docstrings that are read where a page shows them: each text, and first line."""
    found: set[tuple[str | None, int]] = set()
    for page in () if context.settings.run_docstrings else context.pages:
        for holder in chain.from_iterable(shown_by_autodoc(page, context).values()):
            found.update((holder.docstring.text, p.numbers[0]) for p in docstring_pieces(holder))
        context.library.ask(q for r in page.references for q in docstring_questions(r, context))
        for resolved in (context.once(resolve, reference) for reference in page.references):
            if not isinstance(resolved, Finding):
                found.update((resolved.docstring.text, line) for line in resolved.block.numbers)
    return found


def shown_language(directive: CodeBlock) -> str:
    """Of the file that a `literalinclude` shows."""
    return directive.attribute("language") or Path(directive.argument).suffix[1:] or "none"


def _in_shown_file(directive: PageBlock, page: Path, context: Context) -> Iterator[PlacedUse]:
    """The whole file is read, since the part that the page shows depends on the rest."""
    name = directive.argument
    path = os.path.abspath(context.root / name[1:] if name.startswith("/") else page.parent / name)
    block = CodeBlock(lines=(), language=shown_language(directive))
    source = block.is_python and open_page(Path(path), context.conf.encoding)
    if isinstance(source, Source):  # Sphinx reports a file that it cannot read
        block = replace(block, lines=tuple(source.lines))
        for item in read_block(block, new_follower(context)):
            yield PlacedUse(item, Location(path, 1, 1), shown_at=directive.location)


def docstring_uses(
    holder: Holder,
    context: Context,
    read_elsewhere: Collection[tuple[str | None, int]] = (),
    with_module: bool = True,
) -> Iterator[PlacedUse]:
    """Without `with_module`, the module's names are not used, so it need not be imported."""
    follower = None
    for piece in docstring_pieces(holder):
        follower = follower or new_follower(context, holder.docstring.module * with_module)
        items = list(read_block(piece.block, follower))
        if (holder.docstring.text, piece.numbers[0]) not in read_elsewhere:
            yield from (PlacedUse(item, piece.places[item.word.line].location) for item in items)


def _margin(block: PageBlock) -> Location:
    at, indent = block.location, len(indent_of("".join(block.lines[:1])))
    return Location(at.path, at.line, max(at.column - indent, 1))


def _in_prose(document: Document, context: Context) -> Iterator[PlacedUse]:
    for name in document.dotted_names:
        root, *attributes = dotted_words(name.text, 0, 0)
        if (package := root.text.replace("\\", "")) in context.packages:
            meaning = package
        elif name.module.partition(".")[0] in context.packages:
            meaning = f"{name.module}.{package}"
        else:
            continue
        may_fail = name.may_be_absent or is_in_history_file(name.location, document, context)
        use = Use(root, (meaning,), tuple(attributes), is_mention=True, may_fail=may_fail)
        yield PlacedUse(use, name.location, in_code=False)


def _in_autodoc(document: Document, context: Context) -> Iterator[PlacedUse]:
    """The objects that autodoc and autosummary are asked to show."""
    for mention in in_packages([*document.mentions, *document.stubs], context.packages):
        names, at = mention.subject.names, mention.location
        # Under `currentmodule:: lib`, `lib.f` is not `lib.lib.f`.
        names = tuple(n for n in names if not any(n.endswith(f".{other}") for other in names))
        last = names[0].rpartition(".")[2]
        if holders := tuple(name.rpartition(".")[0] for name in names if "." in name):
            word = Word(last, 0, max(at.end_column - at.column - len(last), 0))
            yield PlacedUse(Use(word, holders, (word,)), at, in_code=False)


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
    parts=page_uses,
    questions=placed_questions,
    later_questions=lambda placed, context: corrected_questions(placed.item, context),
    run=_run,
    needs_packages=True,
)
