"""Find the references in a doctree. Sphinx and the command both use this one reader."""

import os
import re
from bisect import bisect_left

from docutils import nodes

from ..core import limits
from ..core.location import Location
from .decoding import undecodable
from .document import Document, ReadFailure, Reference, StrayMarker
from .locating import Locator
from .markers import MENTION, Stray, mentioned_target, parse_line, visible
from .misspellings import misspelt_markers
from .nodes import REQUEST, STRAY, placeholder
from .paragraphs import join_lines, prose, rendered_lines
from .suppressions import COMMENT, read_suppression

_LITERAL_HTML = re.compile(r"<!--.*?-->|<(pre|code|script|style)\b.*?</\1>", re.DOTALL | re.I)
_BAD_DIRECTIVE = re.compile(r"""["']copy-from["']""", re.IGNORECASE)
_DROPPED_OPTION = re.compile(r"'copy-from': (.*) \[myst\.directive_option\]", re.IGNORECASE)
_OPTIONS_HELP = "correct the directive's options"
_MOST_OPTION_LINES = 10  # between a directive and its content
_NESTING = (nodes.block_quote, nodes.bullet_list, nodes.enumerated_list, nodes.list_item)
_NOT_PUBLISHED_AS_TEXT = (nodes.FixedTextElement, nodes.Inline, nodes.substitution_definition)


def read_references(document: nodes.document, locator: Locator) -> Document:
    """Also replaces each marker line with a placeholder, which holds its `Reference`."""
    reader = _Reader(locator)
    reader.visit(document)
    reader.find_misspellings(os.path.abspath(document["source"]))
    return reader.found


class _Reader:
    def __init__(self, locator: Locator) -> None:
        self.found = Document()
        self._locator = locator
        self._literal: list[nodes.Element] = []
        # MyST drops a bad option with a warning, which stands just before the directive's node.
        self._dropped_options: list[Stray] = []

    def visit(self, node: nodes.Element) -> None:
        if REQUEST in node.attributes:
            self._reference(node, node, 0)
        elif STRAY in node.attributes:
            self._dropped_options.clear()
            self._stray(node, 0, node.attributes.pop(STRAY))
        elif isinstance(node, nodes.comment | nodes.raw) and COMMENT.fullmatch(node.astext()):
            self._suppression(node)
        elif isinstance(node, nodes.system_message):
            self._markup_error(node)
        elif isinstance(node, _NESTING) and not node.children:
            self._too_deep(node)
        elif isinstance(node, nodes.raw):
            self._raw(node)
        elif MENTION.search(_paragraph_source(node)):
            self._paragraph(node)
        elif isinstance(node, _NOT_PUBLISHED_AS_TEXT) and not _is_rewrapped(node):
            if not isinstance(node, nodes.Inline):  # Sphinx signatures are Inline, and are not code
                self._literal.append(node)
        else:
            if _holds_only_text(node) and not isinstance(node, nodes.paragraph | nodes.inline):
                self._marker_in_markup(node)
            for child in list(node.children):
                if isinstance(child, nodes.Element):
                    self.visit(child)

    def find_misspellings(self, path: str) -> None:
        source = self._locator.source(path)
        places = [marker.location for marker in self.found.stray_markers]
        known = self._locator.taken | {(place.path, place.line) for place in places}
        suspects = [(n, s) for n, s in misspelt_markers(source.lines) if (path, n) not in known]
        literal = self._literal_lines(path, known) if suspects else set()
        self.found.stray_markers += [
            StrayMarker(source.span(line), stray) for line, stray in suspects if line not in literal
        ]

    def _literal_lines(self, path: str, known: set[tuple[str, int]]) -> set[int]:
        """The lines that show a marker as code. An equal line elsewhere is not one of them."""
        free: dict[tuple[str, ...], list[int]] = {}
        for number, text in enumerate(self._locator.source(path).lines, 1):
            if MENTION.search(text) and (path, number) not in known:
                free.setdefault(tuple(text.split()), []).append(number)
        found = set()
        for node in self._literal:
            file, start = self._locator.rough(node)
            if file != path or "source" in node.attributes:  # an included file gave its text
                continue
            for first, text in enumerate(node.astext().split("\n"), start):
                if equal := free.get(tuple(text.split())):
                    at = bisect_left(equal, first)
                    if at and (at == len(equal) or equal[at] - first > _MOST_OPTION_LINES):
                        at -= 1  # some nodes give their last line
                    found.add(equal.pop(at))
        return found

    def _paragraph(self, paragraph: nodes.Element) -> None:
        # Targets are read from the source, since markup eats the underscores of `add_`.
        source = _paragraph_source(paragraph).split("\n")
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
            offset = next((n for n in ahead if _both_markers(source[n], text)), None)
            found = None if offset is None else parse_line(source[offset], alone=len(source) == 1)
            if offset is None or found is None:
                if meant := mentioned_target(text):
                    stray = Stray("inside:line", "the marker is not on a line of its own", meant)
                    self._stray(paragraph, number, stray)
                continue
            next_source = offset + 1
            if isinstance(found, Stray):
                self._stray(paragraph, offset, found)
                continue
            keep_text(number, offset)
            pieces.append(placeholder(found))
            self._reference(pieces[-1], paragraph, offset)
            text_rendered, text_source = number + 1, offset + 1
        if pieces:
            keep_text(len(rendered), len(source))
            paragraph.replace_self(pieces)

    def _marker_in_markup(self, node: nodes.Element) -> None:
        """Report a marker that was parsed as part of a title, a definition term or similar."""
        for offset, line in enumerate(prose(node.children).split("\n")):
            if not MENTION.search(line):
                continue
            written = [raw for raw in node.rawsource.split("\n") if _both_markers(raw, line)]
            found = parse_line(written[0] if written else line) or mentioned_target(line)
            meant = found.meant if isinstance(found, Stray) else found
            if meant:
                kind = node.tagname.replace("_", " ")
                hint = f"write COPY-FROM: {meant} with a blank line above and below it"
                problem = f"markup made the marker part of a {kind}"
                self._stray(node, offset, Stray(f"inside:{node.tagname}", problem, meant, hint))

    def _too_deep(self, empty: nodes.Element) -> None:
        """Report nesting beyond markdown-it's limit, where it silently drops the text."""
        depth, node = 0, empty
        while node is not None:
            depth, node = depth + isinstance(node, _NESTING), node.parent
        if depth >= limits.MARKDOWN_DEPTH:
            location = Location(*self._locator.rough(empty))
            message = "lists and quotations are nested too deeply here, so their text is dropped"
            most = limits.MARKDOWN_DEPTH
            hint = f"nest fewer than {most // 2} lists, or {most} quotations"
            self.found.failures.append(ReadFailure(location, "depth", message, hint))

    def _raw(self, node: nodes.raw) -> None:
        if node.get("format") != "html":
            return
        text = _LITERAL_HTML.sub(lambda match: "\n" * match[0].count("\n"), node.astext())
        for offset, line in enumerate(text.split("\n")):
            if meant := mentioned_target(line.replace("<", " <")):
                hint = "put a blank line between the HTML and the marker"
                problem = "the marker is part of an HTML block"
                self._stray(node, offset, Stray("inside:html", problem, meant, hint))

    def _markup_error(self, message: nodes.system_message) -> None:
        """Report markers that are hidden inside markup that failed to parse."""
        cause = " ".join(message[0].astext().split()) if message.children else ""
        if dropped := _DROPPED_OPTION.fullmatch(cause):
            problem = f"the copy-from directive has a bad option: {dropped[1]}"
            self._dropped_options.append(Stray("directive:option", problem, help=_OPTIONS_HELP))
        if message["level"] < 3 or not cause:
            return
        message.source, message.line = message.get("source"), message.get("line")
        if "codec can't decode" in cause:
            location = Location(*self._locator.rough(message))
            problem = f"an included file cannot be decoded: {cause}"
            self.found.failures.append(undecodable(location, problem, self._locator.encoding))
        elif _BAD_DIRECTIVE.search(cause):
            self._stray(message, 0, Stray("directive:option", cause, help=_OPTIONS_HELP))
        else:
            for block in message.findall(nodes.literal_block):
                for offset, text in enumerate(block.astext().split("\n")):
                    if meant := mentioned_target(text):
                        problem = f"a markup error hides the marker: {cause}"
                        stray = Stray("inside:error", problem, meant, "correct that markup")
                        self._stray(message, offset, stray)

    def _reference(self, block: nodes.Element, holder: nodes.Element, offset: int) -> None:
        request = block[REQUEST]
        location = self._locate(holder, offset, request["object_path"])
        block.source, block.line = location.path, location.line
        block[REQUEST] = Reference(location, **request)
        self.found.references.append(block[REQUEST])
        self.found.stray_markers += [StrayMarker(location, one) for one in self._dropped_options]
        self._dropped_options.clear()

    def _stray(self, holder: nodes.Element, offset: int, stray: Stray) -> None:
        location = self._locate(holder, offset, stray.meant.object_path if stray.meant else "")
        self.found.stray_markers.append(StrayMarker(location, stray))

    def _locate(self, holder: nodes.Element, offset: int, clue: str) -> Location:
        def holds(text: str) -> bool:
            return clue in text.replace("\\", "") and bool(MENTION.search(text))

        path, line = self._locator.rough(holder)
        line, source = self._locator.nearest(path, line + offset, holds), self._locator.source(path)
        line = min(line, len(source.lines) or line)  # a hook may have made the page longer
        if len(MENTION.findall(source.line(line))) < 2:  # else two cells of a row share the line
            self._locator.taken.add((path, line))
        return source.span(line, clue)

    def _suppression(self, comment: nodes.Element) -> None:
        location = self._locate(comment, 0, "ignore")
        lines = self._locator.source(location.path).lines
        self.found.suppressions.append(read_suppression(comment.astext(), location, lines))


def _holds_only_text(node: nodes.Element) -> bool:
    has_blocks = any(
        isinstance(c, nodes.Body) and not isinstance(c, nodes.Inline) for c in node.children
    )
    return isinstance(node, nodes.TextElement) and not has_blocks


def _is_rewrapped(node: nodes.Element) -> bool:
    """Sphinx moves the content of a `:param:` field or of `versionadded` into an inline node."""
    return isinstance(node, nodes.inline) and bool(node.get("translatable"))


def _paragraph_source(node: nodes.Element) -> str:
    """The text of a paragraph as it was written. Empty for any other node."""
    if _is_rewrapped(node) and _holds_only_text(node):
        return node.rawsource.strip("\n") or node.astext()
    return node.rawsource if isinstance(node, nodes.paragraph) else ""


def _both_markers(source: str, rendered: str) -> bool:
    return all(MENTION.match(visible(text).lstrip()) for text in (source, rendered))
