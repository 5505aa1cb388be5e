"""Mark, in two rendered pages, the words that differ. The markup around them is left as it is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from typing import NamedTuple

from .words import Word, words_of

_MAX_PAIRS = 4_000_000  # past this, difflib is slow, and a finer diff helps no reader
_COLUMNS_IN_VIEW = 30  # of code, on a phone

_Hunk = tuple[range, range]  # the old words, and the new ones in their place


class Marked(NamedTuple):
    before: str
    after: str
    places: int


def mark(before: str, after: str, hashes: Sequence[Mapping[str, str | None]] = ({}, {})) -> Marked:
    """`hashes` maps each side's URLs to hashes, so that a replaced image or download is marked."""
    old, new = words_of(before, hashes[0]), words_of(after, hashes[1])
    places = [place for hunks in _hunks(old, new) for place in _views(hunks, old, new)]
    return Marked(
        _wrap(before, old, new, places, "del"),
        _wrap(after, new, old, [[(b, a) for a, b in place] for place in places], "ins"),
        len(places),
    )


def _differing(old: Sequence[object], new: Sequence[object]) -> Iterator[_Hunk]:
    is_large = len(old) * len(new) > _MAX_PAIRS
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=is_large).get_opcodes():
        if kind != "equal":
            yield range(a, b), range(c, d)


def _hunks(old: list[Word], new: list[Word]) -> Iterator[list[_Hunk]]:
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


def _views(hunks: list[_Hunk], old: list[Word], new: list[Word]) -> Iterator[list[_Hunk]]:
    """Split changes that may not be in view at once."""
    view: list[_Hunk] = []
    firsts: dict[int, Word] = {}  # the first changed word of each side
    for hunk in hunks:
        sides = enumerate(zip((old, new), hunk, strict=True))
        starts = {side: words[own.start] for side, (words, own) in sides if own}
        if any(_are_apart(firsts[side], starts[side]) for side in firsts.keys() & starts.keys()):
            yield view
            view, firsts = [], {}
        view.append(hunk)
        firsts = starts | firsts
    yield view


def _are_apart(one: Word, other: Word) -> bool:
    """Perhaps in two tabs, or far from each other in a long line of code."""
    return one.box != other.box or abs(one.column - other.column) > _COLUMNS_IN_VIEW


def _wrap(
    body: str, words: list[Word], others: list[Word], places: list[list[_Hunk]], tag: str
) -> str:
    parts, done = [], 0
    for number, hunks in enumerate(places):
        spans = _spans(body, [word for own, _ in hunks for word in _shown(words, own)])
        if not spans:  # an empty mark lets this side scroll to the same place
            index = hunks[0][0].start
            at = max(words[index - 1].end if index else 0, done)
            parts += [body[done:at], f'<{tag} data-copyfrom-change="{number}"></{tag}>']
            done = at
        replaced = [others[index] for _, other in hunks for index in other]
        labels = _address_labels(spans, replaced)
        for span in spans:
            start, end = span[0].start, span[-1].end
            label = f' data-address="{labels[start]}"' if start in labels else ""
            is_break = span[0].text == "\n"
            opening = f'<{tag} data-copyfrom-change="{number}"{label}{" data-break" * is_break}>'
            parts += [body[done:start], opening, body[start:end], f"</{tag}>"]
            done = end
    return "".join([*parts, body[done:]])


def _shown(words: list[Word], indices: range) -> list[Word]:
    """A line break is marked only if nothing else is."""
    own = words[indices.start : indices.stop]
    return [word for word in own if word.text != "\n"] or own


def _spans(body: str, words: list[Word]) -> list[list[Word]]:
    """Join the words that only spaces separate."""
    spans: list[list[Word]] = []
    for word in words:
        if spans and not body[spans[-1][-1].end : word.start].strip(" "):
            spans[-1].append(word)
        else:
            spans.append([word])
    return spans


def _address_labels(spans: list[list[Word]], replaced: list[Word]) -> dict[int, str]:
    """The address of each link whose text led elsewhere, by the start of its last span."""
    links = defaultdict(set)
    for word in replaced:
        links[word.text].add(word.link)
    changed = {
        word.link
        for span in spans
        for word in span
        if word.link and word.text in links and word.link not in links[word.text]
    }
    ends = {span[0].link: span[0].start for span in spans if span[0].link in changed}
    return {start: link for link, start in ends.items()}
