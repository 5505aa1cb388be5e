"""A block together with where its lines are written, and where they are reported."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...core.location import NOWHERE, Location
from ...library.answers import DocstringInfo
from ...library.origins import Origins
from ...sources.docstrings import read_docstring
from ...sources.document import CodeBlock, PageBlock, TextBlock
from .kinds import is_marker, kind_of


@dataclass(frozen=True)
class Holder:
    """The docstring that holds a block."""

    path: str  # the dotted name under which it was found
    docstring: DocstringInfo
    origins: Origins = field(compare=False)


class Place(NamedTuple):
    location: Location  # where it is reported
    origin: Location | None = None  # where it is written, if that is somewhere else
    setting: str = ""  # the name of what holds it, if that is no page or docstring
    holder: Holder | None = None
    offset: int = 0  # of the line in that docstring or setting, from 0


@dataclass(frozen=True)
class Piece:
    """A block that a page shows, and does not hold, is reported at `shown_at`."""

    block: CodeBlock
    holder: Holder | None = None
    shown_at: Location | None = None
    setting: str = ""
    is_plain: bool = False  # a script that runs because it is whole
    is_old: bool = False  # it tells of an old version, as in a changelog
    follows_a_fragment: bool = False  # which uses its variables, and may have changed them
    is_loan: bool = False  # only one import of a block that does not run

    def __len__(self) -> int:
        return max(len(self.block.lines), 1)

    @property
    def start(self) -> Location:
        return self.shown_at or (
            self.block.location if isinstance(self.block, PageBlock) else NOWHERE
        )

    @property
    def numbers(self) -> tuple[int, ...]:
        """Of its lines in the holder."""
        return self.block.numbers if isinstance(self.block, TextBlock) else ()

    @cached_property
    def places(self) -> list[Place]:
        """Of each line. Finding a docstring in its file is slow, so it waits until now."""
        start, holder = self.start, self.holder
        if self.setting:
            return [Place(start, setting=self.setting, offset=n) for n in range(len(self))]
        if not holder:
            return [Place(Location(start.path, start.line + n)) for n in range(len(self))]
        origin, places = holder.origins.of(holder.docstring), []
        for index in self.numbers:
            written = origin.at(index) if origin else None
            location = self.shown_at or written or Location(holder.path, 0)
            places.append(Place(location, self.shown_at and written, "", holder, index))
        return places


def docstring_pieces(holder: Holder, shown_at: Location | None = None) -> Iterator[Piece]:
    """Its blocks of Python, and the markers that steer them."""
    for block in read_docstring(holder.docstring.text or ""):
        if kind_of(block) or is_marker(block):
            yield Piece(block, holder, shown_at)
