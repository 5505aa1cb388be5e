"""A use at its place in a page or a docstring, and the findings that it gives there."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from ...core.findings import Finding, Fix
from ...core.location import Location
from ...sources.source import Edit, Source
from ..base import Context, Tally
from ..changes import told, with_renaming
from ..fixes.making import fix_of, only_a_guess, source_of, with_fixes
from ..fixes.old_names import require_not_meant
from ..sessions.building import Session
from ..sessions.rules import DEPRECATED_USE
from .judging import judge, stays_missing
from .running import is_settled_at
from .uses import Fault, Use, Word


@dataclass(frozen=True)
class PlacedUse:
    """A use, or a fault that needs no library, and where its block or its name starts."""

    item: Use | Fault
    start: Location  # with the column of the block's margin
    shown_at: Location | None = None  # the directive, if it is in a docstring or another file
    in_code: bool = True
    is_first: bool = False  # whether it is the page's first use of its package
    # A docstring's lines may not be those of its file, so each comes with its own place.
    lines: Sequence[tuple[str, Location]] = field(default=(), compare=False)
    sessions: Sequence[Session] = field(default=(), compare=False)  # those that may run its line
    bound_by: "PlacedUse | None" = field(default=None, compare=False)  # the import of its root
    own_names: Collection[str] = field(
        default=(), compare=False
    )  # those that the page's code binds
    # The names of the objects that the text around it documents. It may use them if deprecated.
    about: Collection[str] = field(default=(), compare=False)

    def __hash__(self) -> int:
        """A site has thousands of uses, so only a few fields are hashed."""
        return hash((self.start.path, self.start.line, self.item.word))

    @cached_property
    def location(self) -> Location:
        return self.shown_at or self.locate(self.item.word)

    def locate(self, word: Word) -> Location:
        if self.lines:
            return self.lines[word.line][1]
        line, column = self.start.line + word.line, self.start.column + word.column
        return Location(self.start.path, line, column, line, column + len(word.text))

    def judged(self, context: Context) -> Iterator[Finding | Tally]:
        for result in judge(self.item, context):
            if not isinstance(result, Fault):
                yield result
            elif not self._is_settled(result, context):
                yield self._finding(result, context)

    def _is_settled(self, fault: Fault, context: Context) -> bool:
        if fault.rule is DEPRECATED_USE and may_show(fault.subject, self.about):
            return True
        # If the import failed as it ran, its finding counts the lines that fail after it.
        source = self.bound_by if fault.word == self.item.word else None
        if source and is_settled_at(
            source.locate(source.item.word), fault, source.sessions, context
        ):
            return True
        return is_settled_at(self.locate(fault.word), fault, self.sessions, context)

    def _finding(self, fault: Fault, context: Context) -> Finding:
        own = self.locate(fault.word)
        origin = own if self.shown_at and own != self.shown_at else None
        finding = fault.at(self.shown_at or own, origin)
        if change := fault.change:
            finding, at = told(finding, change, context), self.exactly(fault.word, context)
            if not at:
                return finding
            is_bare = isinstance(self.item, Use) and fault.word == self.item.word
            taken = self.own_names if is_bare else ()
            change = replace(change, new_holder="") if self.bound_by and is_bare else change
            return with_renaming(
                finding, [change], context, at=at, in_code=self.in_code, taken=taken
            )
        is_in_page = not self.lines and not self.shown_at  # no guess is written into the library
        if is_in_page and fault.replacement and not stays_missing(self.item, context):
            return with_fixes(finding, context, partial(self._fixes, fault, fault.replacement))
        return finding

    def exactly(self, word: Word, context: Context) -> Location | None:
        place = self.locate(word)
        return in_its_line(word, self.lines[word.line][0], place, context) if self.lines else place

    def _fixes(self, fault: Fault, new: str, file: Source) -> Iterator[Fix]:
        """Punctuation has one right form. A name that looks like the written one is a guess."""
        old, at = fault.word.text, self.locate(fault.word)
        start = file.offset(at.line) + at.column - 1
        if not file.text.startswith(old, start):  # as when the block is indented with tabs
            return
        edit = Edit(start, start + len(old), new.replace("_", "\\_") if "\\_" in old else new)
        if fault.suggestion and fault.word == self.item.word and new in self.own_names:
            return
        if fault.suggestion:
            require_not_meant(file, at.line, new, old, in_code=self.in_code)
            doubt = only_a_guess(fault.suggestion)
            yield fix_of(file, [edit], f"{old} is now {new}", doubt=doubt, in_code=self.in_code)
        else:
            yield fix_of(file, [edit], fault.message, in_code=self.in_code)


def may_show(deprecated: str, about: Collection[str]) -> bool:
    last = deprecated.rpartition(".")[2]
    return any(last in name.split(".") for name in about)


def in_its_line(word: Word, text: str, place: Location, context: Context) -> Location | None:
    """Where a word of a block's line stands in the file's line, whatever the indent is there."""
    written = source_of(place.path, context).line(place.line)
    if (start := written.rfind(text.strip())) < 0:
        return None
    column = start + word.column - (len(text) - len(text.lstrip())) + 1
    return Location(place.path, place.line, column, place.line, column + len(word.text))
