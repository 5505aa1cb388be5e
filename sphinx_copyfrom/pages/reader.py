"""Find the references in a doctree. Sphinx and the command both use this one reader."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from docutils import nodes

from ..model import Finding, Reference
from .markers import MENTION, Stray, Target, mentioned_target, parse_line, visible
from .nodes import REQUEST, STRAY, placeholder
from .paragraphs import join_lines, prose, rendered_lines

_LITERAL_HTML = re.compile(r"<!--.*?-->|<(pre|code|script|style)\b.*?</\1>", re.DOTALL | re.I)
_BAD_DIRECTIVE = re.compile(r"""["']copy-from["']""", re.IGNORECASE)
_NOT_PUBLISHED_AS_TEXT = (nodes.FixedTextElement, nodes.Inline, nodes.substitution_definition)


@dataclass
class PageContent:
    references: list[Reference] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def read_doctree(document: nodes.document, encoding: str) -> PageContent:
    """Also replaces each bare line with a placeholder, whose request becomes a `Reference`."""
    reader = _Reader(document, encoding)
    reader.visit(document)
    return reader.content


class _Reader:
    def __init__(self, document: nodes.document, encoding: str) -> None:
        self.content = PageContent()
        self._document = document
        self._encoding = encoding
        self._marked_lines: dict[str, dict[int, str]] = {}
        self._taken: set[tuple[str, int]] = set()

    def visit(self, node: nodes.Element) -> None:
        if REQUEST in node.attributes:
            self._claim(node, node, 0)
        elif STRAY in node.attributes:
            self._stray(node, 0, node.attributes.pop(STRAY))
        elif isinstance(node, nodes.system_message):
            self._markup_error(node)
        elif isinstance(node, nodes.raw):
            self._raw(node)
        elif isinstance(node, nodes.paragraph) and MENTION.search(node.rawsource):
            self._paragraph(node)
        elif isinstance(node, _NOT_PUBLISHED_AS_TEXT):
            return
        else:
            if isinstance(node, nodes.TextElement) and not isinstance(node, nodes.paragraph):
                self._swallowed(node)
            for child in list(node.children):
                if isinstance(child, nodes.Element):
                    self.visit(child)

    def _paragraph(self, paragraph: nodes.paragraph) -> None:
        # Targets are read from the source, since markup eats the underscores of `add_`.
        source = paragraph.rawsource.split("\n")
        rendered = rendered_lines(paragraph)
        pieces: list[nodes.Element] = []
        next_source = text_source = text_rendered = 0

        def keep_text(rendered_end: int, source_end: int) -> None:
            if rendered_end > text_rendered:
                raw = "\n".join(source[text_source:source_end])
                pieces.append(join_lines(rendered[text_rendered:rendered_end], raw))
                pieces[-1].source = paragraph.source
                pieces[-1].line = (paragraph.line or 1) + text_source

        for number, line in enumerate(rendered):
            text = prose(line)
            if not MENTION.search(text):
                continue
            ahead = range(max(next_source, number), len(source))
            offset = next((n for n in ahead if _begin_alike(source[n], text)), None)
            found = None if offset is None else parse_line(source[offset], alone=len(source) == 1)
            if offset is None or found is None:
                if meant := mentioned_target(text):
                    self._stray(
                        paragraph, number, Stray("the marker is not on a line of its own", meant)
                    )
                continue
            next_source = offset + 1
            if isinstance(found, Stray):
                self._stray(paragraph, offset, found)
                continue
            keep_text(number, offset)
            pieces.append(placeholder(found))
            self._claim(pieces[-1], paragraph, offset)
            text_rendered, text_source = number + 1, offset + 1
        if pieces:
            keep_text(len(rendered), len(source))
            paragraph.replace_self(pieces)

    def _swallowed(self, node: nodes.TextElement) -> None:
        """A marker that became a title, a term or the like."""
        for offset, line in enumerate(prose(node.children).split("\n")):
            if not MENTION.search(line):
                continue
            written = [raw for raw in node.rawsource.split("\n") if _begin_alike(raw, line)]
            found = parse_line(written[0] if written else line) or mentioned_target(line)
            meant = found.meant if isinstance(found, Stray) else found
            if meant:
                kind = node.tagname.replace("_", " ")
                hint = f"write COPY-FROM: {meant} with a blank line above and below it"
                self._stray(
                    node, offset, Stray(f"markup made the marker part of a {kind}", meant, hint)
                )

    def _raw(self, node: nodes.raw) -> None:
        if node.get("format") != "html":
            return
        text = _LITERAL_HTML.sub(lambda match: "\n" * match[0].count("\n"), node.astext())
        for offset, line in enumerate(text.split("\n")):
            if meant := mentioned_target(line.replace("<", " <")):
                hint = "put a blank line between the HTML and the marker"
                self._stray(node, offset, Stray("the marker is part of an HTML block", meant, hint))

    def _markup_error(self, message: nodes.system_message) -> None:
        """Markup that failed to parse may have taken references with it."""
        if message["level"] < 3 or not message.children:
            return
        cause = " ".join(message[0].astext().split())
        message.source, message.line = message.get("source"), message.get("line")
        if "codec can't decode" in cause:
            path, line = _source_of(message, self._document)
            problem = f"an included file cannot be decoded: {cause}"
            self.content.findings.append(unreadable(path, problem, self._encoding, line))
        elif _BAD_DIRECTIVE.search(cause):
            self._stray(message, 0, Stray(cause, help="correct the directive's options"))
        else:
            for block in message.findall(nodes.literal_block):
                for offset, text in enumerate(block.astext().split("\n")):
                    if meant := mentioned_target(text):
                        problem = f"a markup error hides the marker: {cause}"
                        self._stray(message, offset, Stray(problem, meant, "correct that markup"))

    def _claim(self, block: nodes.Element, holder: nodes.Element, offset: int) -> None:
        request = block[REQUEST]
        block.source, block.line = place = self._place(holder, offset, request["object_path"])
        block[REQUEST] = Reference(*place, **request)
        self.content.references.append(block[REQUEST])

    def _stray(self, holder: nodes.Element, offset: int, stray: Stray) -> None:
        path, line = self._place(holder, offset, stray.meant.object_path if stray.meant else "")
        spelling = f"COPY-FROM: {stray.meant or Target('package.object')}"
        self.content.findings.append(
            Finding(
                rule="stray-marker",
                path=path,
                line=line,
                message=stray.problem,
                suggestion=spelling if stray.meant else None,
                help=stray.help or f"write {spelling} on a line of its own",
            )
        )

    def _place(self, holder: nodes.Element, offset: int, clue: str) -> tuple[str, int]:
        """The marker's true line. In tables, titles and nested directives parsers are off."""
        path, line = _source_of(holder, self._document)
        line += offset
        if path not in self._marked_lines:
            self._marked_lines[path] = _lines_with_markers(path, self._encoding)
        lines = self._marked_lines[path]
        if (path, line) in self._taken or clue not in lines.get(line, "\0") or line not in lines:
            near = [number for number, text in lines.items() if clue in text]
            line = min(near, default=line, key=lambda n: ((path, n) in self._taken, abs(n - line)))
        if len(MENTION.findall(lines.get(line, ""))) < 2:
            self._taken.add((path, line))
        return path, line


def unreadable(path: str, problem: str, encoding: str, line: int = 1) -> Finding:
    hint = f"save it as {encoding.removesuffix('-sig')}, or set source_encoding in conf.py"
    return Finding(rule="unreadable-page", path=path, line=line, message=problem, help=hint)


def _begin_alike(source: str, rendered: str) -> bool:
    return all(MENTION.match(visible(text).lstrip()) for text in (source, rendered))


def _source_of(node: nodes.Element, document: nodes.document) -> tuple[str, int]:
    source, line = node.source, node.line
    while not line and node.parent is not None:
        node = node.parent
        source, line = node.source, node.line
    path = str(source or document["source"]).partition(":docstring of ")[0]
    if not os.path.isfile(path):  # such as <rst_prologue>
        path = str(document["source"])
    return os.path.abspath(path), line or 1


def _lines_with_markers(path: str, encoding: str) -> dict[int, str]:
    try:
        lines = Path(path).read_text(encoding, errors="replace").split("\n")
    except OSError:
        return {}
    return {n: text.replace("\\", "") for n, text in enumerate(lines, 1) if MENTION.search(text)}
