"""Split output into words, numbers and marks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Chinese, Japanese and Korean put no space around a number, so their letters do not make it a word.
_LETTER = r"[^\W\u2e80-\u9fff\uac00-\ud7af]"
_NUMBER = r"(?:[0-9]+(?:\.(?!\.\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_TOKEN = re.compile(
    r"(?P<dots>\.{3,})"
    rf"|(?P<number>(?:[+-]\s{{0,8}})?(?>{_NUMBER})(?=j?(?!{_LETTER}|\.[0-9]|\.[^\W\d])))"
    rf"|{_LETTER}+(?:\.{_LETTER}+)*"
    r"|\S"
)
STRING = re.compile(r"""(?<![\w\\])[bru]?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")(?!\w)""")


_SET = re.compile(rf"{STRING.pattern}|\{{((?:{STRING.pattern}|[^{{}}:])*+)\}}")
_ITEM_MARK = re.compile(rf"{STRING.pattern}|[(\[]|[)\]]|,\s")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    kind: str  # "integer", "float", "dots" or "text"
    gap: str  # the white space before it
    quoted: bool  # whether that white space lies inside a quoted string
    scalar: str = ""  # the NumPy type that was written around it
    within: str = "text"  # or "repr", "list" or "array", once `layout` has looked at its brackets


def tokenize(text: str) -> Iterator[Token]:
    strings = STRING.finditer(text)
    string = next(strings, None)
    position = 0
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        while string and string.end() <= start:
            string = next(strings, None)
        word, kind = match[0], match.lastgroup or "text"
        if kind == "number":
            word = "".join(word.split())
            kind = "integer" if word.lstrip("+-").isdigit() else "float"
        quoted = string is not None and string.start() < start
        yield Token(word, start, end, kind, text[position:start], quoted)
        position = end


def sort_sets(text: str) -> str:
    """With the items of each set in order, since a set's own order changes from run to run."""

    def ordered(match: re.Match[str]) -> str:
        if not match[1] or "..." in match[1]:
            return match[0]
        items, depth, start = [], 0, 0
        for mark in _ITEM_MARK.finditer(match[1]):
            depth += (mark[0] in "([") - (mark[0] in ")]")
            if not depth and mark[0][0] == ",":
                items.append(match[1][start : mark.start()])
                start = mark.end()
        items = [item.strip() for item in (*items, match[1][start:])]
        return f"{{{', '.join(sorted(filter(None, items)))}}}"

    return _SET.sub(ordered, text)
