"""Split a rendered page into the words that a reader sees, so that two pages can be compared."""

import re
from collections.abc import Mapping
from html import unescape
from typing import NamedTuple

# Chinese, Japanese, Thai and their like have no spaces, so each character counts as a word.
_UNSPACED = (
    r"\u0e00-\u109f\u1780-\u17ff\u2e80-\ua4cf\uf900-\ufaff\ufe30-\uffef\U0001f000-\U0003ffff"
)
# `\w` would leave out accents and vowel signs that are characters of their own.
_LETTER = rf"[^\s\x00-/:-@\[-^`{{-\xbf\xd7\xf7\u2000-\u2bff{_UNSPACED}]"
_PIECE = re.compile(
    rf"""(?P<whole>
        <(?P<raw>script|style|svg|textarea|select|math)\b.*?</(?P=raw)>
      | <span[^<>]*\bclass="math\b[^<>]*>[^<]*</span>
      | (?<=nohighlight">)\s*\\[\[b][^<]*
      | <img\b[^<>]*> )
    | <!--.*?--> | <(?P<closing>/?)(?P<tag>\w*)[^<>]*>
    | (?P<word>&\#?\w+; | {_LETTER}+ | [^\s<])
    | (?P<space>[^\S\n]+ | \n)""",
    re.VERBOSE | re.DOTALL,
)
_BLOCK = re.compile(r"p|pre|div|li|d[dt]|t[dh]|h\d|br|summary|label|button|(fig)?caption")
_SOURCE = re.compile(r'src="([^"]*)"')
# A heading's own link follows its title, and Sphinx renumbers `#id1` when a footnote is added.
_ADDRESS = re.compile(r'<a(?![^<>]*\bheaderlink\b)\b[^<>]*?\shref="(?!#id\d+")([^"]*)"')
END = ""  # the text of the word that ends a block, such as a paragraph or a cell
_PICTURE_WIDTH = 1000  # in characters; it may fill the screen


class Word(NamedTuple):
    text: str
    link: str  # the address of the link that it is in
    contents: tuple[str | None, ...]  # the hashes of the files that it shows or links to
    styles: tuple[bool, ...]  # whether it is bold, in italics, and so on
    start: int
    end: int
    block: int
    is_code: bool  # in a block of code, which does not wrap
    line: int  # in such a block
    column: int  # how many characters of its line of code, or of its block, come before it
    is_spaced: bool | None  # whether a space comes before it; None if the source may wrap there

    @property
    def key(self) -> object:
        return self[:4]


def words_of(body: str, hashes: Mapping[str, str | None]) -> list[Word]:
    """White space is a word only in code. `hashes` maps URLs to the hashes of their files."""
    words: list[Word] = []
    block, line, column, link, gap = 0, 0, 0, "", ""
    inside = {"pre": False, "code": False}
    styles = dict.fromkeys(("strong", "em", "code", "sub", "sup"), False)
    for piece in _PIECE.finditer(f"{body}<p>"):
        text, tag = " ".join((piece["whole"] or "").split()) or piece["word"], piece["tag"] or ""
        if _BLOCK.fullmatch(tag) and words and words[-1].text != END:
            at = words[-1].end
            words.append(Word(END, "", (), (), at, at, block, inside["pre"], line, column, None))
            block, line, column = block + 1, 0, 0
        if tag in styles:
            styles[tag] = not piece["closing"]
        if tag in inside:
            inside[tag] = not piece["closing"]
        elif tag == "a":
            link = found[1] if (found := _ADDRESS.match(piece[0])) else ""
        elif piece["space"] and any(inside.values()):
            text = piece["space"] if inside["pre"] else " "  # a literal may wrap in its source
        elif piece["space"]:
            gap += piece["space"]
        if text and piece.end() <= len(body):
            source = _SOURCE.search(text)
            contents = hashes.get(link), source and hashes.get(source[1])
            is_spaced = _is_spaced(words[-1].text if words else END, gap, text)
            place = *piece.span(), block, inside["pre"], line, column
            words.append(Word(text, link, contents, (*styles.values(),), *place, is_spaced))
            column, gap = column + (_PICTURE_WIDTH if source else len(unescape(text))), ""
        if text == "\n":
            line, column = line + 1, 0
    return words


def _is_spaced(before: str, gap: str, text: str) -> bool | None:
    """A script without spaces is wrapped anywhere, so a line break there is no space."""
    if before == END or ("\n" in gap and re.search(f"[{_UNSPACED}]", before[-1] + text[0])):
        return None
    return bool(gap)
