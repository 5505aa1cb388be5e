"""Split a rendered page into the words that a reader sees, so that two pages can be compared."""

import re
from collections.abc import Mapping
from html import unescape
from typing import NamedTuple

_PIECE = re.compile(
    r"""(?P<whole>
        <(?P<raw>script|style|svg|textarea|select|math)\b.*?</(?P=raw)>
      | <span[^<>]*\bclass="math\b[^<>]*>[^<]*</span>
      | (?<=nohighlight">)\s*\\[\[b][^<]*
      | <img\b[^<>]*> )
    | <!--.*?--> | <(?P<closing>/?)(?P<tag>\w*)[^<>]*>
    | (?P<word>&\#?\w+; | [A-Za-z0-9_]+ | [^\s<])
    | (?P<space>[^\S\n]+ | \n)""",
    re.VERBOSE | re.DOTALL,
)
_SOURCE = re.compile(r'src="([^"]*)"')
# A heading's own link follows its title, and Sphinx renumbers `#id1` when a footnote is added.
_ADDRESS = re.compile(r'<a(?![^<>]*\bheaderlink\b)\b[^<>]*?\shref="(?!#id\d+")([^"]*)"')


class Word(NamedTuple):
    text: str
    link: str  # the address of the link that it is in
    contents: tuple[str | None, ...]  # the hashes of the files that it shows or links to
    start: int
    end: int
    line: int
    box: int  # grows at each edge of an element that may be a tab or a dropdown
    column: int  # in a block of code, which does not wrap; 0 elsewhere

    @property
    def key(self) -> object:
        return self.text, self.link, self.contents


def words_of(body: str, hashes: Mapping[str, str | None]) -> list[Word]:
    """White space is a word only in code. `hashes` maps URLs to the hashes of their files."""
    words, line, box, column, link = [], 0, 0, 0, ""
    inside = {"pre": False, "code": False}
    for piece in _PIECE.finditer(body):
        text = piece["whole"] or piece["word"]
        box += piece["tag"] in ("div", "details")
        if piece["tag"] in inside:
            inside[piece["tag"]], column = not piece["closing"], 0
        elif piece["tag"] == "a":
            link = found[1] if (found := _ADDRESS.match(piece[0])) else ""
        elif piece["space"] and any(inside.values()):
            text = piece["space"] if inside["pre"] else " "  # a literal may wrap in its source
        if text:
            source = _SOURCE.search(text)
            contents = hashes.get(link), source and hashes.get(source[1])
            at = column if inside["pre"] else 0
            words.append(Word(text, link, contents, *piece.span(), line, box, at))
            column += len(unescape(text))
        if piece["space"] == "\n":
            line, column = line + 1, 0
    return words
