"""What a check is."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar, cast

from ..core.findings import Finding, Rule
from ..core.location import Location
from ..core.report import CheckedReference, Record
from ..core.report import Tally as Tally
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..library.answers import Question
from ..library.library import Library
from ..projects.conf import Conf
from ..sources.document import Document, Suppression


class Part(Protocol):
    """Something in a page that a check looks at. It must be hashable."""

    @property
    def location(self) -> Location: ...


P = TypeVar("P", bound=Part)
H = TypeVar("H", bound=Hashable)
R = TypeVar("R")


@dataclass(frozen=True)
class Context:
    settings: Settings
    root: Path  # the docs folder
    conf: Conf
    library: Library
    packages: Collection[str]  # the names of the documented packages
    rules: Collection[str]  # the name of every rule
    pages: Collection[Document] = ()
    _memo: dict[object, Any] = field(default_factory=dict)

    def once(self, function: Callable[[H, Self], R], part: H) -> R:
        """Call a function, or give what it returned before for this part."""
        if (function, part) not in self._memo:
            self._memo[function, part] = function(part, self)
        return cast(R, self._memo[function, part])

    def once_for(
        self, function: Callable[[Document, Self], Iterable[R]], document: Document
    ) -> list[R]:
        """The same for a document, which cannot be hashed. The memo keeps it, and so its id."""
        if (key := (function, id(document))) not in self._memo:
            self._memo[key] = document, list(function(document, self))
        return cast(list[R], self._memo[key][1])

    def with_settings(self, settings: Settings) -> Self:
        return replace(self, settings=settings, _memo={})


def _nothing(part: object, context: Context) -> tuple[()]:
    return ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Check(Generic[P]):
    """The engine takes the `parts` of each page or module, and calls `run` for each part.

    Before that, it gathers the `questions` and `examples` of all parts, so that the
    library can deal with them in batches.
    """

    name: str  # of its test under pytest, which checks may share; empty if it only counts
    rules: tuple[Rule, ...]
    parts: Callable[[Document, Context], Iterable[P]]
    run: Callable[[P, Context], Iterable[Finding | CheckedReference | Record]]
    questions: Callable[[P, Context], Iterable[Question]] = _nothing
    # The questions that follow from the answers to `questions`.
    later_questions: Callable[[P, Context], Iterable[Question]] = _nothing
    examples: Callable[[P, Context], Iterable[Example]] = _nothing
    # Work that is quicker for all parts at once. It is done after their examples, before `run`.
    prepare: Callable[[Sequence[P], Context], None] | None = None
    # Given all pages: a warning for each entry of its settings that matches nothing in them.
    unmatched: Callable[[Collection[Document], Context], Iterable[str]] | None = None
    # If its parts are docstrings that pages show: the comments that cover all of a part's lines.
    comments: Callable[[P], Iterable[Suppression]] | None = None
    switches: tuple[str, ...] = ()  # the settings that must all be on
    label: Callable[[P], str] | None = None  # if each part is a test of its own, its name
    needs_whole_page: bool = True  # False if markers and comments will do, which is quicker
    needs_packages: bool = False  # True if it passes over all that is outside those
    subject_prefix: str = ""  # tells its findings from those of a check with the same rules

    @property
    def looks_at_pages(self) -> bool:
        return "run_docstrings" not in self.switches
