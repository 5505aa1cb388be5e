"""Turn a finding's detail into lines in which the words that differ are marked."""

import re
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from ..core.wording import display_width, printable

_KINDS = {"-": "old", "+": "new"}
_WORD = re.compile(r"\w+(?:\.\d+)?|\s+|.")
_UNDERLINE = re.compile(r"\? +\^[ ^]*(?P<note>.*)")
_MOST_WORDS = 400  # comparing takes quadratic time

Piece = tuple[str, bool]  # some text, and whether it is marked


class DetailLine(NamedTuple):
    kind: str  # "old" or "new" in a diff, and otherwise empty
    pieces: list[Piece]


def detail_lines(detail: str | None) -> list[DetailLine]:
    """A check marks text with carets, on a line of its own that starts with a question mark."""
    texts = detail.split("\n") if detail else []
    is_diff = not any(text.startswith("Traceback") for text in texts)
    lines: list[DetailLine] = []
    for text in texts:
        if lines and lines[-1].kind and (underline := _UNDERLINE.fullmatch(text)):
            note = [(f" [{underline['note']}]", True)] if underline["note"] else []
            lines[-1].pieces[:] = _underlined(lines[-1].pieces[0][0], text) + note
        else:
            lines.append(DetailLine(_KINDS.get(text[:1], "") * is_diff, [(text, False)]))
    if not any(map(_UNDERLINE.fullmatch, texts)):
        for old, new in pairwise(lines):
            if (old.pieces[0][0][:2], new.pieces[0][0][:2], is_diff) == ("- ", "+ ", True):
                old.pieces[:], new.pieces[:] = _compared(old.pieces[0][0], new.pieces[0][0])
    return [
        DetailLine(kind, [(printable(text), mark) for text, mark in pieces])
        for kind, pieces in lines
    ]


def _underlined(text: str, carets: str) -> list[Piece]:
    column, characters = 0, []
    for character in text:
        characters.append((character, carets[column : column + 1] == "^"))
        column += display_width(character)
    return _joined(characters)


def _compared(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    a, b = _WORD.findall(old[2:]), _WORD.findall(new[2:])
    if max(len(a), len(b)) > _MOST_WORDS:
        return [(old, False)], [(new, False)]
    steps = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    return (
        _joined(
            [(old[:2], False), *(("".join(a[i:j]), tag != "equal") for tag, i, j, _, _ in steps)]
        ),
        _joined(
            [(new[:2], False), *(("".join(b[i:j]), tag != "equal") for tag, _, _, i, j in steps)]
        ),
    )


def _joined(pieces: list[Piece]) -> list[Piece]:
    runs = groupby((piece for piece in pieces if piece[0]), key=lambda piece: piece[1])
    return [("".join(text for text, _ in run), mark) for mark, run in runs]
