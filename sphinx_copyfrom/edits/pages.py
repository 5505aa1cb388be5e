"""A project's pages, as something to edit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from docutils import nodes, utils

from ..model import Location
from ..pages.decoding import decode_page
from ..pages.parsing import parse_text
from ..pages.projects import Project
from ..pages.reader import read_doctree
from ..pipeline import read_pages
from ..pipeline.checker import Checker
from ..pipeline.sieve import Sieve
from .files import Edit, Refusal, SourceFile, indent_of
from .plan import Plan

_ADORNMENT = re.compile(r"([ \t]*)([!-/:-@\[-`{-~])\2+[ \t]*")
_FENCE = re.compile(r"[\s>]*(?:[-*+] +|\d+[.)] +)?(`{3,}|~{3,}|:{3,})(.*)")


@dataclass(frozen=True)
class Reading:
    """What a parser makes of a text. Edits of markup are checked against it, before and after."""

    targets: Counter[str]
    strays: int
    code: Counter[str]
    errors: int


class Pages:
    def __init__(self, project: Project, checker: Checker, plan: Plan) -> None:
        self.project, self.checker, self.plan = project, checker, plan
        plan.remember(project.pages)
        self.contents = read_pages(project, checker, preload=False)
        # What a comment or a severity excuses is meant so. What a baseline excuses is still wrong.
        self.sieve = Sieve(checker.settings, None)
        self.sieve.add(s for content in self.contents.values() for s in content.suppressions)
        self._holders = {f: page for page, c in self.contents.items() for f in c.included}

    def file(self, path: str | Path) -> SourceFile:
        return self.plan.file(path, self.project.conf.encoding)

    def markup(self, path: str) -> str | None:
        return self.project.markup(Path(path)) or self.project.markup(self._holder(path))

    def _holder(self, path: str) -> Path:
        return self._holders.get(path, Path(path))

    def require_unlinked(self, path: str, number: int) -> None:
        """A title's text is also its address."""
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
        texts = {page: decode_page(page, self.project.conf.encoding) for page in self.contents}
        return {page: text for page, text in texts.items() if isinstance(text, str)}

    def reading(self, path: str, edits: Iterable[Edit] = ()) -> Reading:
        text = self.file(path).text_after(edits)
        try:
            document = parse_text(self.project, Path(path), text, self.markup(path))
            content = read_doctree(document, self.project.conf.encoding)
        except Exception as error:
            raise Refusal(f"the page cannot be parsed: {error}") from None
        blocks = document.findall(
            lambda n: isinstance(n, nodes.literal_block | nodes.doctest_block)
        )
        return Reading(
            Counter(reference.target for reference in content.references if reference.path == path),
            sum(finding.rule == "stray-marker" for finding in content.findings),
            Counter(
                squeezed(block.astext())
                for block in blocks
                if block.astext() and not isinstance(block.parent, nodes.system_message)
            ),
            sum(message["level"] >= 2 for message in document.findall(nodes.system_message)),
        )


def squeezed(code: str) -> str:
    return " ".join(code.split())


def open_fences(file: SourceFile, number: int) -> list[tuple[str, str]]:
    """The Markdown fences that are open at a line, outermost first, each with what follows it."""
    stack: list[tuple[str, str]] = []
    for match in filter(None, map(_FENCE.fullmatch, file.lines[: number - 1])):
        fence, info = match[1], match[2].strip()
        closed = [n for n, (own, _) in enumerate(stack) if fence.startswith(own) and not info]
        is_markup = not stack or stack[-1][0][0] == ":" or re.match(r"\{(?!code)", stack[-1][1])
        if closed:
            del stack[closed[0] :]
        elif is_markup and not (fence[0] == "`" and "`" in info):
            stack.append((fence, info))
    return stack


def is_rest_at(pages: Pages, path: str, number: int) -> bool:
    if pages.markup(path) != "markdown":
        return True
    return any(info == "{eval-rst}" for _, info in open_fences(pages.file(path), number))


def is_title(file: SourceFile, number: int) -> bool:
    line = file.line(number)
    is_underlined = _ADORNMENT.fullmatch(file.line(number + 1)) and not _FENCE.fullmatch(line)
    return bool(line.strip() and (re.match(r"#{1,6} ", line) or is_underlined))


def with_underlines(file: SourceFile, number: int, edits: list[Edit]) -> list[Edit]:
    """Edits of a title, with those that keep its underline and overline long enough."""
    old, under = file.line(number), _ADORNMENT.fullmatch(file.line(number + 1))
    if not under or re.match(r"#{1,6} ", old):
        return edits
    new = file.text_after(edits).split("\n", number)[number - 1]
    margin, mark, length = under[1], under[2], len(under[0].strip())
    inset = len(indent_of(old)) - len(margin)  # an inset title is centred
    was, now = (utils.column_width(text[len(margin) :].rstrip()) + inset for text in (old, new))
    if now == was or was < length >= now:  # a house style of long underlines stays
        return edits
    has_overline = file.line(number - 1).rstrip() == under[0].rstrip()
    starts = [file.offset(n) + len(margin) for n in (number + 1, number - 1)[: 1 + has_overline]]
    return edits + [Edit(start, start + length, mark * now) for start in starts]
