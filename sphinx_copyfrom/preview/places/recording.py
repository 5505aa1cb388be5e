"""Make each block of a built page say where its text is written.

Parsers give a nested block a wrong line, or none. So each block's text is looked up in its file,
in the order of the page, and no stretch of the file is given out twice.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from itertools import chain, count
from typing import Any

import msgspec
from docutils import nodes
from docutils.parsers.rst import states
from sphinx import addnodes
from sphinx.application import Sphinx

from ...sources.built_blocks import CONTENT, IN_A_DOCSTRING
from ...sources.document import Reference
from ...sources.included_lines import included_parts, inclusions_of
from ...sources.nodes import REQUEST
from ...sources.source import Source, find_word
from ...sources.states import placed_doctest
from .blocks import ATTRIBUTE, BlockSource, Kind, Span, open_source, version_of

_CODE = (nodes.doctest_block, nodes.literal_block)
_BLOCKS = (
    *_CODE,
    addnodes.desc_signature,
    nodes.attribution,
    nodes.caption,
    nodes.comment,  # never shown, but no later block may be taken for its text
    nodes.field_name,
    nodes.image,
    nodes.line,
    nodes.math_block,
    nodes.paragraph,
    nodes.rubric,
    nodes.term,
    nodes.title,
)
_LINES_BACK = 100  # how far above the block before it a table's cell may stand


def record_block_sources(app: Sphinx) -> None:
    """Call it only in a process that builds a preview, since it also changes docutils."""
    states.Body.doctest = placed_doctest  # type: ignore[method-assign]
    app.connect("doctree-read", _note_sources, priority=100)
    create = app.builder.create_translator

    def create_translator(*arguments: Any) -> Any:
        translator = create(*arguments)
        _write_sources(translator)
        return translator

    vars(app.builder)["create_translator"] = create_translator


def _write_sources(translator: Any) -> None:
    plain_tag, plain_visit, numbers = translator.starttag, translator.dispatch_visit, count(-1, -1)

    def starttag(node: Any, *rest: Any, **attributes: Any) -> Any:
        if isinstance(node, _BLOCKS) and ATTRIBUTE in node.attributes:
            attributes[ATTRIBUTE] = node[ATTRIBUTE]
        return plain_tag(node, *rest, **attributes)

    def dispatch_visit(node: nodes.Node) -> None:
        """An extension may put a block of its own in place of ours, and write the tag itself."""
        start = len(translator.body)
        plain_visit(node)
        is_block = isinstance(node, nodes.TextElement) and not isinstance(node, nodes.Inline)
        is_foreign = is_block and not type(node).__module__.startswith(("docutils.", "sphinx."))
        if is_foreign and translator.body[start:] and ATTRIBUTE not in translator.body[start]:
            source = escape(_encoded(BlockSource(next(numbers), "code", "", "", "", (), ())))
            first = translator.body[start]
            translator.body[start] = re.sub(r"^<div\b", f'<div {ATTRIBUTE}="{source}"', first)

    translator.starttag, translator.dispatch_visit = starttag, dispatch_visit


def _encoded(source: BlockSource) -> str:
    return msgspec.json.encode(source).decode()


def _note_sources(app: Sphinx, tree: nodes.document) -> None:
    page = _Page(tree, str(app.env.doc2path(app.env.docname)), app.config.source_encoding)
    blocks = (node for node in tree.findall(nodes.Element) if isinstance(node, _BLOCKS))
    for number, node in enumerate(blocks):
        if not isinstance(node.parent, nodes.TextElement):  # as an image in a sentence is
            node[ATTRIBUTE] = _encoded(page.source_of(node, number))


class _File:
    def __init__(self, source: Source, parts: Sequence[range]) -> None:
        self.source, self.version, self.parts = source, version_of(source), parts
        self._taken: dict[int, list[range]] = defaultdict(list)  # columns, by line
        self._reached = 1  # the line of the last block

    def take(self, text: str, line: int | None) -> tuple[Span, ...]:
        """Where the text stands: at `line` if it does, or else next after the last block."""
        wanted = [own.strip() for own in text.strip().split("\n")]
        # A title has the line of its underline, and a table's cell may be off by one too.
        named = (line - 1, line) if line else ()
        below = range(self._reached, len(self.source.lines) + 1)
        above = range(self._reached - 1, max(self._reached - _LINES_BACK, 0), -1)
        for first in chain(named, below, above):
            if wanted[0] in self.source.line(first) and (found := self._match(wanted, first)):
                self._reached = first
                for number, columns in found:
                    self._taken[number].append(columns)
                starts = ((self.source.offset(number), own) for number, own in found)
                return tuple((at + own.start, at + own.stop) for at, own in starts)
        return ()

    def _match(self, wanted: list[str], first: int) -> list[tuple[int, range]]:
        if not any(first in part for part in self.parts):
            return []
        found: list[tuple[int, range]] = []
        for number, text in enumerate(wanted, first):
            if text:
                # In a table, the lines of a cell stand below one another.
                margin = found[0][1].start if found else 0
                free = self._free_columns(number, text)
                if not (columns := min(free, key=lambda c: abs(c.start - margin), default=None)):
                    return []
                found.append((number, columns))
        return found

    def _free_columns(self, number: int, text: str) -> Iterator[range]:
        at, taken = -1, self._taken.get(number, ())
        while (at := find_word(self.source.line(number), text, at + 1)) >= 0:
            if all(own.stop <= at or at + len(text) <= own.start for own in taken):
                yield range(at, at + len(text))


class _Page:
    def __init__(self, tree: nodes.document, path: str, encoding: str) -> None:
        self._path, self._encoding = path, encoding
        self._inclusions = inclusions_of(tree)
        self._files: dict[str, _File] = {}
        self._last_path = path

    def source_of(self, node: nodes.Element, number: int) -> BlockSource:
        kind: Kind = "code" if isinstance(node, _CODE) else "text"
        kind = "signature" if isinstance(node, addnodes.desc_signature) else kind
        text, file, spans = node.rawsource or node.get("uri", ""), None, tuple[Span, ...]()
        name = ""
        if _is_from_autodoc(node):
            path, name = self._docstring_of(node)
            file = self._file(path) if path else None
        elif isinstance(reference := node.get(REQUEST), Reference):
            kind, file = "copy", self._file(reference.location.path)
            at = reference.location
            spans = file.take(file.source.line(at.line)[max(at.column - 1, 0) :], at.line)
        elif kind == "code" and "source" in node:  # from `literalinclude`
            file = self._file(node["source"])
        elif isinstance(node, nodes.comment) and not text:
            file, spans = self._find(node, node.astext())
        elif text.strip():
            file, spans = self._find(node, text)
        version, encoding = (file.version, file.source.encoding) if file else ("", "")
        parts = tuple((part.start, part.stop) for part in file.parts) if file else ()
        return BlockSource(number, kind, version, encoding, name, spans, parts)

    def _find(self, node: nodes.Element, text: str) -> tuple[_File | None, tuple[Span, ...]]:
        named = next((own.source for own in _with_parents(node) if own.source), "")
        # A literal block has the line of its directive or fence, and not of its first code.
        line = None if isinstance(node, nodes.literal_block) else node.line
        for path in dict.fromkeys((named, self._last_path, self._path)):
            if os.path.isfile(path) and (spans := self._file(path).take(text, line)):
                self._last_path = path
                return self._file(path), spans
        return None, ()

    def _docstring_of(self, node: nodes.Element) -> tuple[str, str]:
        """The file and the name of the object whose docstring holds a node that autodoc made."""
        description = _description_around(node)
        inside = description.findall(nodes.Element) if description else ()
        for holder in chain([node], (n for n in inside if _description_around(n) is description)):
            path, in_docstring, name = str(holder.source).rpartition(IN_A_DOCSTRING)
            if in_docstring:
                return path.removesuffix(":"), name
        return "", ""

    def _file(self, path: str) -> _File:
        if (path := os.path.abspath(path)) not in self._files:
            own = [one for one in self._inclusions if one.path == path]
            source = open_source(path, own[0].encoding if own else self._encoding)
            self._files[path] = _File(source, included_parts(source, own, path == self._path))
        return self._files[path]


def _is_from_autodoc(node: nodes.Element) -> bool:
    """A page may also write blocks of its own inside autodoc's directive."""
    if (content := getattr(node, CONTENT, None)) is None:
        return False
    words = " ".join((node.get("test") or node.rawsource or node.astext()).split())
    written = f":: {words}" if isinstance(node, addnodes.desc_signature) else words
    return IN_A_DOCSTRING in str(node.source) or written not in content


def _description_around(node: nodes.Element) -> nodes.Element | None:
    return next((own for own in _with_parents(node) if isinstance(own, addnodes.desc)), None)


def _with_parents(node: nodes.Element) -> Iterator[nodes.Element]:
    yield node
    while (node := node.parent) is not None:
        yield node
