"""Mark, in two rendered pages, the words that differ. The markup around them is left as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from typing import NamedTuple

_PIECE = re.compile(
    r"""(?P<whole>
        <(?P<raw>script|style|svg|textarea|select|math)\b.*?</(?P=raw)>
      | <span[^<>]*\bclass="math\b[^<>]*>[^<]*</span>
      | (?<=nohighlight">)\s*\\[\[b][^<]*
      | <img\b[^<>]*> )
    | <!--.*?--> | <[^<>]*>
    | (?P<indent>(?<=\n)[ ]+)
    | (?P<word>&\#?\w+; | [A-Za-z0-9_]+ | [^\s<])
    | (?P<end>\n)""",
    re.VERBOSE | re.DOTALL,
)
_SOURCE = re.compile(r'src="([^"]*)"')
_MAX_PAIRS = 4_000_000  # past this, difflib is slow, and a finer diff helps no reader


class _Word(NamedTuple):
    key: str
    start: int
    end: int
    line: int


class Marked(NamedTuple):
    before: str
    after: str
    places: int


def mark(before: str, after: str, hashes: Sequence[Mapping[str, str | None]] = ({}, {})) -> Marked:
    """`hashes` maps each side's image URLs to hashes, so that a replaced image is marked."""
    old, new = _words(before, hashes[0]), _words(after, hashes[1])
    places = list(_hunks(old, new))
    return Marked(
        _wrap(before, old, [[a for a, _ in place] for place in places], "del"),
        _wrap(after, new, [[b for _, b in place] for place in places], "ins"),
        len(places),
    )


def _words(body: str, hashes: Mapping[str, str | None]) -> list[_Word]:
    words, line = [], 0
    for piece in _PIECE.finditer(body):
        line += piece["end"] is not None
        if key := piece["whole"] or piece["indent"] or piece["word"]:
            source = _SOURCE.search(key)
            words.append(_Word(key + str(source and hashes.get(source[1])), *piece.span(), line))
    return words


def _differing(old: Sequence[object], new: Sequence[object]) -> Iterator[tuple[range, range]]:
    is_large = len(old) * len(new) > _MAX_PAIRS
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=is_large).get_opcodes():
        if kind != "equal":
            yield range(a, b), range(c, d)


def _hunks(old: list[_Word], new: list[_Word]) -> Iterator[list[tuple[range, range]]]:
    """For each run of differing lines, yield the ranges of words that differ."""
    lines = [
        [tuple(word.key for word in line) for _, line in groupby(words, lambda word: word.line)]
        for words in (old, new)
    ]
    starts = [list(accumulate(map(len, side), initial=0)) for side in lines]
    for ranges in _differing(*lines):
        a, b = (range(at[r.start], at[r.stop]) for at, r in zip(starts, ranges, strict=True))
        if len(a) * len(b) > _MAX_PAIRS:
            yield [(a, b)]
        elif finer := list(_differing([old[i].key for i in a], [new[i].key for i in b])):
            yield [(a[x.start : x.stop], b[y.start : y.stop]) for x, y in finer]


def _wrap(body: str, words: list[_Word], places: list[list[range]], tag: str) -> str:
    parts, done = [], 0
    for number, ranges in enumerate(places):
        spans: list[list[int]] = []
        for word in (words[index] for indices in ranges for index in indices):
            if spans and not body[spans[-1][1] : word.start].strip(" "):
                spans[-1][1] = word.end
            else:
                spans.append([word.start, word.end])
        if not spans:  # an empty mark lets this side scroll to the same place
            at = words[ranges[0].start - 1].end if ranges[0].start else 0
            spans = [[max(at, done)] * 2]
        for start, end in spans:
            opening = f'<{tag} data-copyfrom-change="{number}">'
            parts += [body[done:start], opening, body[start:end], f"</{tag}>"]
            done = end
    return "".join([*parts, body[done:]])
