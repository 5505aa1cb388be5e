"""A project's pages, with helpers to edit them and to verify the edits."""

import operator
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path

from docutils import nodes

from ..checks.base import Context, P
from ..core.errors import CheckError
from ..core.location import Location, display_path
from ..core.settings.schema import Settings
from ..engine.engine import Engine
from ..projects.discovery import PROGRAMS
from ..sources.document import Document, Reference
from ..sources.fences import Fence
from ..sources.included_lines import Inclusion, inclusions_of
from ..sources.parsing import parse_text, read_tree
from ..sources.source import Edit, Source
from .excerpts import excerpt, fences_above
from .files import Refusal, refusals
from .plan import Plan, PlannedEdit, Remark

_INCLUDE = re.compile(r"include\s?::|\{include\}", re.IGNORECASE)
_SHORT_PAGE = 100  # lines


@dataclass(frozen=True)
class ParseSummary:
    """What the parser finds in a page. An edit is verified by comparing this before and after."""

    targets: Counter[str]
    strays: int
    code: Counter[str]
    errors: int
    tables: tuple[tuple[str, ...], ...]  # the text of each cell, row by row


class Pages:
    def __init__(self, engine: Engine, plan: Plan, configured: Settings | None = None) -> None:
        """`configured` are the settings of a check, if the engine's run less."""
        self.configured = configured or engine.settings
        plan.remember(engine.project.pages)
        engine.read()
        self.engine, self.plan = engine, plan
        # In notebooks and scripts, only `fix` edits, and only names.
        self.documents = {p: d for p, d in engine.documents.items() if p.suffix not in PROGRAMS}
        self.project, self.library, self.context = engine.project, engine.library, engine.context
        self._first_change = len(plan.changes)  # the earlier ones belong to other projects
        self._readings: dict[str, list[tuple[Path, Inclusion]]] = {}
        self._inclusions_of, self._text = cache(self._find_inclusions), cache(self._read_text)
        self._unedited: dict[str, ParseSummary] = {}
        has_claims = any(
            d.signatures or any(b.subject.names for b in d.code_blocks)
            for d in self.documents.values()
        )
        if engine.settings.claims and has_claims and not self.context.packages:
            raise CheckError("no reference names a package; set packages to the library's")

    @property
    def references(self) -> list[Reference]:
        return [reference for page in self.documents.values() for reference in page.references]

    def parts(self, find: Callable[[Document, Context], Iterable[P]]) -> list[P]:
        """Apply `find` to every page, and drop duplicates."""
        return list({part: None for d in self.documents.values() for part in find(d, self.context)})

    def file(self, path: str | Path) -> Source:
        return self.plan.file(path, self.readings(str(path))[0][1].encoding)

    def readings(self, path: str) -> list[tuple[Path, Inclusion]]:
        """Each page that holds this file or a part of it. A page includes the whole of itself."""
        if path not in self._readings:
            real, page = os.path.realpath(path), Path(path)
            found = {
                inclusion: other
                for other in self._including_pages(path)
                for inclusion in self._inclusions_of(other)
                if os.path.realpath(inclusion.path) == real
            }
            own = [(other, inclusion) for inclusion, other in found.items()]
            if page in self.documents or not own:
                markup = self.project.markup(page) or (
                    "markdown" if page.suffix == ".md" else "rst"
                )
                own.insert(0, (page, Inclusion(path, self.project.conf.encoding, markup)))
            self._readings[path] = own
        return self._readings[path]

    def _including_pages(self, path: str) -> list[Path]:
        """Also pages that the command was not given, since an edit must not break those."""
        others = [page for page, text in self._other_includers.items() if Path(path).name in text]
        return [*self._included_by.get(os.path.realpath(path), ()), *others]

    @cached_property
    def _included_by(self) -> dict[str, list[Path]]:
        pages = defaultdict(list)
        for page, document in self.documents.items():
            for file in document.included:
                pages[os.path.realpath(file)].append(page)
        return pages

    @cached_property
    def _other_includers(self) -> dict[Path, str]:
        texts = ((page, self._text(page)) for page in self.project.other_pages)
        return {page: text for page, text in texts if _INCLUDE.search(text)}

    def _find_inclusions(self, page: Path) -> list[Inclusion]:
        with suppress(Exception):  # a check reports the page that cannot be parsed
            tree = parse_text(self.project, page, self._text(page), self.project.markup(page))
            return inclusions_of(tree)
        return []

    def _read_text(self, page: Path) -> str:
        return Source.for_display(str(page), self.project.conf.encoding).text

    def reading_at(self, path: str, number: int) -> Inclusion | None:
        """How a line is read as markup. None if every page leaves it out."""
        own = (one for _, one in self.readings(path) if one.markup != "literal")
        return next((one for one in own if number in one.lines(self.file(path).text)), None)

    def is_rest_at(self, path: str, number: int) -> bool:
        fences = self.fences_at(path, number)
        return fences is None or any(fence.info == "{eval-rst}" for fence in fences)

    def fences_at(self, path: str, number: int) -> list[Fence] | None:
        """The fences that are open at a line. None if the line is not read as Markdown."""
        file, reading = self.file(path), self.reading_at(path, number)
        if not reading or reading.markup != "markdown":
            return None
        first = reading.lines(file.text).start
        return fences_above(file, first)[number - first]

    def require_unlinked(self, path: str, number: int) -> None:
        """Refuse to change a title that a link points to, since its anchor would change."""
        title = self.file(path).line(number).strip("# \t")
        slug = re.sub(r"[^\w\u4e00-\u9fff\- ]", "", title.lower()).replace(" ", "-")
        link = re.compile(rf"`{re.escape(title)}`_|:ref:`[^`]*{re.escape(title)}>?`|#{slug}[)>]")
        for page in self.documents:
            text = self._text(page)
            is_near = str(page) == path or Path(path).stem in text or ":ref:" in text
            if (title in text or f"#{slug}" in text) and is_near and (found := link.search(text)):
                place = Location(str(page), text.count("\n", 0, found.start()) + 1)
                raise Refusal(f"the link at {place} needs this title; correct both by hand")

    def parse(self, path: str, edits: Sequence[Edit] = ()) -> ParseSummary:
        """Parse each part of the file that a page holds. What two parts share counts once."""
        if not edits and path in self._unedited:
            return self._unedited[path]
        file, readings = self.file(path), self.readings(path)
        text = file.text_after(edits)
        for page, inclusion in readings if edits else ():
            _require_same_part(file, edits, text, page, inclusion)
        spans = [inclusion.span(file.text) for _, inclusion in readings]
        if not all(any(a <= edit.start and edit.end <= b for a, b in spans) for edit in edits):
            raise Refusal("no page includes all of that text; edit it by hand")
        parts = []
        for page, inclusion in readings:
            start, end = inclusion.span(text)
            padding = "\n" * text.count("\n", 0, start)  # keeps the line numbers
            parts.append((page, padding + text[start:end], inclusion.markup))
        summary = self._summary(parts)
        return summary if edits else self._unedited.setdefault(path, summary)

    def first_that_fits(
        self, path: str, edits: Iterable[Edit], fits: Callable[[ParseSummary, ParseSummary], bool]
    ) -> Edit | None:
        """`fits` gets the page before and after. In a long page, it first gets only an excerpt.

        An excerpt may mislead, so the edit must go through `verify` too.
        """
        edits, file = list(edits), self.file(path)
        marked_up = [own for own in self.readings(path) if own[1].markup != "literal"]
        for page, reading in marked_up[:1] if len(file.lines) > _SHORT_PAGE else ():
            for edit in edits:
                texts = excerpt(file, edit, reading.markup)
                if fits(*(self._summary([(page, text, reading.markup)]) for text in texts)):
                    return edit
        return next((e for e in edits if fits(self.parse(path), self.parse(path, [e]))), None)

    def _summary(self, parts: Sequence[tuple[Path, str, str]]) -> ParseSummary:
        """Each part has its page, its text and its markup."""
        targets, code = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
        strays, errors, tables = 0, 0, []
        for page, text, markup in parts:
            if markup == "literal":
                if all(other == "literal" for *_, other in parts):
                    code[0, one_spaced(text)] = 1
                continue
            tree, document = self._parse(page, text, markup)
            places = ((r.location, r.target) for r in document.references)
            targets |= Counter((at.line, target) for at, target in places if at.path == str(page))
            code |= Counter((b.line or 0, one_spaced(b.astext())) for b in _code_blocks(tree))
            strays += len(document.stray_markers)
            errors += sum(message["level"] >= 2 for message in tree.findall(nodes.system_message))
            tables += [tuple(map(_cell_text, row.children)) for row in tree.findall(nodes.row)]
        return ParseSummary(
            Counter(target for _, target in targets.elements()),
            strays,
            Counter(block for _, block in code.elements()),
            errors,
            tuple(tables),
        )

    def _parse(self, page: Path, text: str, markup: str) -> tuple[nodes.document, Document]:
        source = Source(page, text.encode(), "utf-8")
        try:
            tree = parse_text(self.project, page, text, markup)
            return tree, read_tree(tree, source, self.project.conf.encoding, whole=False)
        except Exception as error:
            raise Refusal(f"the page cannot be parsed: {error}") from None

    def verify(self) -> None:
        """Try each page's planned edits together, and drop those that would damage it."""
        by_path: dict[str, list[PlannedEdit]] = defaultdict(list)
        for change in self.plan.changes[self._first_change :]:
            by_path[change.place.path].append(change)
        dropped = set()
        for path, changes in by_path.items():
            if path not in self._readings:  # a module of the library
                continue
            for change, reason in refusals(changes, partial(self._require_whole, path)):
                dropped.add(id(change))
                text = f"this edit is not made: {change.summary}"
                self.plan.remarks.append(Remark(change.place, text, f"left alone: {reason}"))
        self.plan.keep(change for change in self.plan.changes if id(change) not in dropped)

    def _require_whole(self, path: str, changes: Sequence[PlannedEdit]) -> None:
        edits = [edit for change in changes for edit in change.edits[self.file(path)]]
        before, after = self.parse(path), self.parse(path, edits)
        old, new = (list(chain.from_iterable(side.tables)) for side in (before, after))
        is_same_shape = list(map(len, before.tables)) == list(map(len, after.tables))
        if not is_same_shape or sum(map(operator.ne, old, new)) > len(changes):
            raise Refusal("it would break the table around it; correct it by hand")
        if after.errors > before.errors:
            raise Refusal("it would break the markup around it; correct it by hand")
        if (before.code - after.code).total() > sum(change.in_code for change in changes):
            raise Refusal("it would change a code block; correct it by hand")
        if meant := Counter(change.new_target for change in changes if change.new_target):
            others = len(changes) - meant.total()
            lost, added = before.targets - after.targets, after.code - before.code
            if (
                meant - (after.targets - before.targets)
                or max(lost.total(), added.total()) > others
            ):
                raise Refusal("it would not be read as a reference there; correct it by hand")


def _require_same_part(
    file: Source, edits: Sequence[Edit], edited: str, page: Path, inclusion: Inclusion
) -> None:
    """An edit may rewrite the text at which an `include` cuts, or move the line that it counts."""
    start, end = inclusion.span(file.text)
    inside = [e for e in set(edits) if start <= e.start and e.end <= end]
    meant = file.text_after(inside, start, end)
    if edited[slice(*inclusion.span(edited))].strip() != meant.strip():
        name = display_path(page)
        raise Refusal(f"{name} would include another part of this file; edit both by hand")


def _code_blocks(tree: nodes.document) -> list[nodes.Node]:
    blocks = tree.findall(lambda n: isinstance(n, nodes.literal_block | nodes.doctest_block))
    return [b for b in blocks if b.astext() and not isinstance(b.parent, nodes.system_message)]


def _cell_text(cell: nodes.Node) -> str:
    """A cell that holds a table counts as empty, since the inner cells are listed too."""
    return "" if cell.next_node(nodes.table) else cell.astext()


def one_spaced(code: str) -> str:
    return " ".join(code.split())
