"""A project's pages, with helpers to edit them and to verify the edits."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from docutils import nodes, utils

from ..checks.base import Context, P
from ..core.errors import CheckError
from ..core.location import Location
from ..engine.engine import Engine
from ..sources.document import Document, Reference
from ..sources.fences import open_fences, read_fence
from ..sources.parsing import parse_text, read_tree
from ..sources.source import Edit, Source, indent_of
from .files import Refusal
from .plan import Plan

_ADORNMENT = re.compile(r"([ \t]*)([!-/:-@\[-`{-~])\2+[ \t]*")


@dataclass(frozen=True)
class ParseSummary:
    """What the parser finds in a page. An edit is verified by comparing this before and after."""

    targets: Counter[str]
    strays: int
    code: Counter[str]
    errors: int


class Pages:
    def __init__(self, engine: Engine, plan: Plan) -> None:
        plan.remember(engine.project.pages)
        engine.read()
        self.engine, self.plan, self.documents = engine, plan, engine.documents
        self.project, self.library, self.context = engine.project, engine.library, engine.context
        self._included_by = {f: page for page, d in self.documents.items() for f in d.included}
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
        return self.plan.file(path, self.project.conf.encoding)

    def markup(self, path: str) -> str | None:
        return self.project.markup(Path(path)) or self.project.markup(self._including_page(path))

    def _including_page(self, path: str) -> Path:
        return self._included_by.get(path, Path(path))

    def require_unlinked(self, path: str, number: int) -> None:
        """Refuse to change a title that a link points to, since its anchor would change."""
        title = self.file(path).line(number).strip("# \t")
        slug = re.sub(r"[^\w\u4e00-\u9fff\- ]", "", title.lower()).replace(" ", "-")
        link = re.compile(rf"`{re.escape(title)}`_|:ref:`[^`]*{re.escape(title)}>?`|#{slug}[)>]")
        for page, text in self._texts.items():
            is_near = str(page) == path or Path(path).stem in text or ":ref:" in text
            if (title in text or f"#{slug}" in text) and is_near and (found := link.search(text)):
                place = Location(str(page), text.count("\n", 0, found.start()) + 1)
                raise Refusal(f"the link at {place} needs this title; correct both by hand")

    @cached_property
    def _texts(self) -> dict[Path, str]:
        encoding = self.project.conf.encoding
        return {page: Source.for_display(str(page), encoding).text for page in self.documents}

    def parse(self, path: str, edits: Iterable[Edit] = ()) -> ParseSummary:
        source = Source(Path(path), self.file(path).text_after(edits).encode(), "utf-8")
        try:
            tree = parse_text(self.project, Path(path), source.text, self.markup(path))
            document = read_tree(tree, source, self.project.conf.encoding, whole=False)
        except Exception as error:
            raise Refusal(f"the page cannot be parsed: {error}") from None
        blocks = tree.findall(lambda n: isinstance(n, nodes.literal_block | nodes.doctest_block))
        return ParseSummary(
            Counter(r.target for r in document.references if r.location.path == path),
            len(document.stray_markers),
            Counter(
                one_spaced(block.astext())
                for block in blocks
                if block.astext() and not isinstance(block.parent, nodes.system_message)
            ),
            sum(message["level"] >= 2 for message in tree.findall(nodes.system_message)),
        )


def one_spaced(code: str) -> str:
    return " ".join(code.split())


def is_rest_at(pages: Pages, path: str, number: int) -> bool:
    if pages.markup(path) != "markdown":
        return True
    return any(f.info == "{eval-rst}" for f in open_fences(pages.file(path).lines[: number - 1]))


def is_title(file: Source, number: int) -> bool:
    line = file.line(number)
    is_underlined = _ADORNMENT.fullmatch(file.line(number + 1)) and not read_fence(line)
    return bool(line.strip() and (re.match(r"#{1,6} ", line) or is_underlined))


def with_underlines(file: Source, number: int, edits: list[Edit]) -> list[Edit]:
    """Add the edits that resize a title's underline and overline."""
    old, under = file.line(number), _ADORNMENT.fullmatch(file.line(number + 1))
    if not under or re.match(r"#{1,6} ", old):
        return edits
    new = file.text_after(edits).split("\n", number)[number - 1]
    margin, mark, length = under[1], under[2], len(under[0].strip())
    inset = len(indent_of(old)) - len(margin)  # an inset title is centred
    was, now = (utils.column_width(text[len(margin) :].rstrip()) + inset for text in (old, new))
    if now == was or was < length >= now:  # keep an underline that was longer on purpose
        return edits
    has_overline = file.line(number - 1).rstrip() == under[0].rstrip()
    starts = [file.offset(n) + len(margin) for n in (number + 1, number - 1)[: 1 + has_overline]]
    return edits + [Edit(start, start + length, mark * now) for start in starts]
