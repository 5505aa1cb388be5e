"""Mark, in two rendered pages, the words that differ. The markup around them is left as it is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .comparing import Hunk, hunks_between
from .words import END, Word, words_of

# What is in view around a mark on a phone, where each side has half of the screen.
_COLUMNS_OF_CODE, _LINES_OF_CODE, _CHARACTERS_OF_PROSE = 20, 3, 50


class Marked(NamedTuple):
    before: str
    after: str
    places: int


def mark(before: str, after: str, hashes: Sequence[Mapping[str, str | None]] = ({}, {})) -> Marked:
    """`hashes` maps each side's URLs to hashes, so that a replaced image or download is marked."""
    old, new = words_of(before, hashes[0]), words_of(after, hashes[1])
    places = list(_views(hunks_between(old, new), old, new))
    return Marked(
        _wrap(before, old, new, places, "del"),
        _wrap(after, new, old, [[(b, a) for a, b in place] for place in places], "ins"),
        len(places),
    )


def _views(hunks: list[Hunk], old: list[Word], new: list[Word]) -> Iterator[list[Hunk]]:
    """Gather the changes that are surely in view at once, on both sides."""
    view: list[Hunk] = []
    for hunk in hunks:
        if view and any(map(_are_apart, (old, new), view[0], hunk)):
            yield view
            view = []
        view.append(hunk)
    yield from [view] if view else []


def _are_apart(words: list[Word], first: range, later: range) -> bool:
    if later.start >= len(words):
        return first.start < len(words)
    one, other = words[first.start], words[later.start]
    width = _COLUMNS_OF_CODE if one.is_code else _CHARACTERS_OF_PROSE
    is_far = abs(one.column - other.column) > width or other.line - one.line > _LINES_OF_CODE
    return one.block != other.block or is_far


def _wrap(
    body: str, words: list[Word], others: list[Word], places: list[list[Hunk]], tag: str
) -> str:
    parts, done = [], 0
    for number, hunks in enumerate(places):
        spans = _spans(body, [word for own, _ in hunks for word in _shown(words, own)])
        if not spans:  # an empty mark lets this side scroll to the same place
            at = max(_gap_at(words, others, hunks[0]), done)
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


def _gap_at(words: list[Word], others: list[Word], hunk: Hunk) -> int:
    """Where the other side's words would stand: before the next word, if they share its block."""
    own, other = hunk
    if own.start < len(words) and not (other and others[other[-1]].text == END and not own):
        return words[own.start].start
    return words[own.start - 1].end if own.start else 0


def _shown(words: list[Word], indices: range) -> list[Word]:
    """A line break is marked only if nothing else is."""
    own = [word for word in words[indices.start : indices.stop] if word.text != END]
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
