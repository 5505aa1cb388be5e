"""What a block of a built page says about its source, in an attribute of its HTML element."""

import re
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from pathlib import Path
from typing import Literal

import msgspec

from ...library.cache.store import digest
from ...sources.notebooks.ipynb import Notebook, open_notebook
from ...sources.source import Source

ATTRIBUTE = "data-copyfrom-at"
_WRITTEN = re.compile(rf' {ATTRIBUTE}="([^"<>]*)"(?=[^<>]*>)')

Kind = Literal["text", "signature", "code", "copy"]
Span = tuple[int, int]  # offsets in a text: the start, and just past the end


class BlockSource(msgspec.Struct, array_like=True, frozen=True):
    number: int  # in its page, which makes the attribute unique
    kind: Kind
    file: str  # the `version_of` its file, or empty if that is not known
    encoding: str
    docstring: str  # the dotted name of the object, if autodoc made the block
    spans: tuple[Span, ...]  # one for each line that is not blank; none if they were not found
    parts: tuple[tuple[int, int], ...]  # the ranges of that file's lines that the page includes


@dataclass(frozen=True)
class Block:
    key: str  # the attribute's value, by which the browser finds the element
    source: BlockSource
    html: str  # the whole page
    start: int  # of the element

    @cached_property
    def text(self) -> str:
        """The element's `textContent`."""
        name = re.split(r"\s", self.html[self.start + 1 : self.start + 40])[0]
        if name == "img":
            return ""
        depth = 0
        for tag in re.compile(rf"<(/?){re.escape(name)}\b").finditer(self.html, self.start):
            if not (depth := depth + (-1 if tag[1] else 1)):
                return unescape(re.sub(r"<[^>]*>", "", self.html[self.start : tag.start()]))
        return ""


def read_blocks(html: str) -> list[Block]:
    blocks, decoder = [], msgspec.json.Decoder(BlockSource)
    for found in _WRITTEN.finditer(html):
        try:
            source = decoder.decode(key := unescape(found[1]))
        except msgspec.DecodeError:
            continue  # a page's own raw HTML may have such an attribute
        blocks.append(Block(key, source, html, html.rfind("<", 0, found.start())))
    return blocks


def without_block_sources(html: str) -> str:
    return _WRITTEN.sub("", html)


def open_source(path: str, encoding: str = "utf-8") -> Source:
    """A file's text as findings count its lines and columns."""
    if path.endswith(".ipynb") and isinstance(notebook := open_notebook(Path(path)), Notebook):
        return notebook.source
    return Source.module(path) if path.endswith(".py") else Source.for_display(path, encoding)


def version_of(source: Source) -> str:
    """A hash of a file's name and bytes. A finding is placed only in blocks with the same hash.

    It leaves out the folder, since a gallery builds its page from a copy of the script.
    """
    return digest(source.path.name, source.data.decode("latin-1"))[:10]
