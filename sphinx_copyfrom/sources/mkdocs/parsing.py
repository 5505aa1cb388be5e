"""Parse a page of a MkDocs site into the tree that a Sphinx page would give."""

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from docutils import nodes
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

from ...core.location import Location
from ...projects.conf import Site
from ..fences import fence_language
from ..included_lines import Inclusion, inclusions_of
from ..includes import include_log
from ..markdown import PlainRenderer
from ..markers import Stray, Target, parse_target
from ..nodes import SNIPPET_LINES, STRAY
from ..source import Source
from ..standins import OBJECT
from .mkdocstrings import insertion_at
from .snippets import Snippet, is_snippet_line, parts_of, snippets_in
from .syntax import add_rules

_MARKUP = (".md", ".markdown", ".txt", "")


def parse_site_page(
    text: str, document: nodes.document, site: Site, docs: Path, page: Path
) -> None:
    parser = add_rules(create_md_parser(MdParserConfig(commonmark_only=True), _Renderer), site)
    renderer = cast(_Renderer, parser.renderer)
    renderer.site, renderer.docs, renderer.open_files = site, docs, [str(page)]
    parser.options["document"], document[SNIPPET_LINES] = document, []
    parser.render(text)


class _Renderer(PlainRenderer):
    site: Site
    docs: Path
    open_files: list[str]  # the page, and the snippets that are being read

    def render_aside(self, token: SyntaxTreeNode) -> None:
        aside = nodes.admonition()
        self.add_line_and_source_path(aside, token)
        with self.current_node_context(aside, append=True):
            self.render_children(token)

    def render_insertion(self, token: SyntaxTreeNode) -> None:
        insertion = insertion_at(token.content.split("\n"), 0)
        assert insertion
        path, members = insertion.path, insertion.members
        self._add_object(path, "", _first_line(token), with_members=members is None)
        for name in members or ():
            lines = (n for n, own in enumerate(insertion.options) if re.search(rf"\b{name}\b", own))
            self._add_object(name, path, _first_line(token) + 1 + next(lines), with_members=True)

    def _add_object(self, name: str, holder: str, line: int, *, with_members: bool) -> None:
        """As an autodoc directive would stand in the tree."""
        node = nodes.container()
        node[OBJECT] = ("autoobject" if holder or "." in name else "automodule", name, holder)
        node["options"] = (("class-doc-from", "both"), *[("members", "")] * with_members)
        self._append(node, line)

    def render_fence(self, token: SyntaxTreeNode) -> None:
        lines, first = token.content.rstrip("\n").split("\n"), _first_line(token)
        language = fence_language(token.info)
        if directive := re.match(r"\{copy-from\}(.*)", token.info.strip()):
            meant, stray = parse_target(directive[1]), nodes.error()
            problem = f"{self.site.builder} has no directives"
            stray[STRAY] = Stray("directive", problem, meant if isinstance(meant, Target) else None)
            self._append(stray, first)
            return
        snippets = list(self._snippets_in(lines))
        own = [line for n, line in enumerate(lines) if n not in {s.offset for s in snippets}]
        if not snippets or any(o.strip() and not is_snippet_line(o, self.site) for o in own):
            self._append(
                nodes.literal_block(token.content, token.content, language=language), first
            )
        else:
            self._note_read(first, len(lines) + 2)
        for snippet in snippets:
            self._show_code(snippet, first + 1 + snippet.offset, language or "none")

    def render_snippets(self, token: SyntaxTreeNode) -> None:
        lines, first = token.content.split("\n"), _first_line(token)
        self._note_read(first, len(lines))
        for snippet in self._snippets_in(lines):
            if snippet.is_code or Path(snippet.path).suffix.lower() not in _MARKUP:
                self._show_code(snippet, first + snippet.offset, "")
            else:
                self._include(snippet, first + snippet.offset)

    def _snippets_in(self, lines: Sequence[str]) -> Iterator[Snippet]:
        return snippets_in(lines, self.site, self.docs, Path(self.open_files[0]))

    def _note_read(self, first: int, count: int) -> None:
        if len(self.open_files) == 1:
            self.document[SNIPPET_LINES] += range(first, first + count)

    def _append(self, node: nodes.Element, line: int) -> None:
        node.source, node.line = self.document["source"], line
        self.current_node.append(node)

    def _parts(self, snippet: Snippet, line: int, *, is_markup: bool) -> list[tuple[int, str]]:
        """Each with its first line's index. If there is none, the page's log says why."""
        log, place = include_log(self.document), Location(self.document["source"], line)
        if re.match("https?://", snippet.written):
            log.fail(place, f"{snippet.written} is not fetched", "keep a copy of it in the project")
            return []
        self.document.settings.record_dependencies.add(snippet.path)
        if not log.admits(place, snippet.written, snippet.path, is_markup=is_markup):
            return []
        lines = Source.for_display(snippet.path).lines
        if not (parts := parts_of(snippet, lines)):
            log.fail(
                place, f"{snippet.written} has no section {snippet.part!r}", "correct its name"
            )
        return [(part.start, "\n".join(lines[part.start : part.stop])) for part in parts]

    def _show_code(self, snippet: Snippet, line: int, language: str) -> None:
        """As a `literalinclude` would stand in the tree. Prompts are an example of the page."""
        parts = self._parts(snippet, line, is_markup=False)
        if parts and all(text.lstrip().startswith(">>>") for _, text in parts):
            for start, text in parts:
                self._note_inclusion(snippet, start, text, "literal")
                code = textwrap.dedent(text)
                with self._reading(snippet.path):
                    self._append(nodes.literal_block(code, code, language="pycon"), start + 1)
            return
        options = {"snippet": "/" + os.path.relpath(snippet.path, self.docs), "language": language}
        node = nodes.literal_block(directive="literalinclude", argument=snippet.written)
        node["options"] = tuple(options.items())
        self._append(node, line)

    def _include(self, snippet: Snippet, line: int) -> None:
        is_new = snippet.path not in self.open_files
        for start, text in self._parts(snippet, line, is_markup=True) if is_new else ():
            self._note_inclusion(snippet, start, text, "markdown")
            with self._reading(snippet.path):
                self.nested_render_text(textwrap.dedent(text), start)

    def _note_inclusion(self, snippet: Snippet, start: int, text: str, markup: str) -> None:
        end = start + text.count("\n") + 1
        inclusions_of(self.document).append(
            Inclusion(snippet.path, "utf-8-sig", markup, start, end)
        )

    @contextmanager
    def _reading(self, path: str) -> Iterator[None]:
        self.open_files.append(path)
        self.document["source"] = path
        yield
        self.open_files.pop()
        self.document["source"] = self.open_files[-1]


def _first_line(token: Any) -> int:
    return int(token.map[0])
