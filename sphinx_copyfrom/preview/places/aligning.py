"""Pair source text with what a page shows for it, which lacks the markup and may add words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain

from .blocks import Span

_TOKEN = re.compile(r"\d+|[A-Za-z_][A-Za-z0-9_]*|\S")  # a line's number may touch its first word
# A link with a title, as in `[title](target)` or `title <target>`.
_TITLED = re.compile(r"[\[`]([^\[\]`<]+)(\]\([^()]*\)|<[^`<>]*>`)")
_MANY_PAIRS = 4_000_000  # past this, difflib must pass over the commonest items to end soon

_Line = list[re.Match[str]]


def lines_of(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    found = re.compile(r".*\S").finditer(text, start, len(text) if end is None else end)
    return [line.span() for line in found]


def shown_span(source: str, lines: Sequence[Span], fault: Span, shown: str) -> Span | None:
    """The part of `shown` that stands for `fault`, which lies in these lines of `source`."""
    written, built = _tokens(source, lines), _tokens(shown, lines_of(shown))
    links = _TITLED.finditer(source, lines[0][0], lines[-1][1]) if lines else ()
    # The page does not show a link's target, so the title stands for it.
    for link in (link for link in links if link[2] not in shown):
        hidden = range(*link.span(2))
        fault = link.span(1) if fault[0] in hidden else fault
        written = [[t for t in line if t.start() not in hidden] for line in written]
    pairs = [
        (one, other)
        for old, new in _paired_lines(written, built)
        if old and old[0].start() < fault[1] and fault[0] < old[-1].end()
        for one, other in _equal_tokens(old, new)
        if one.start() < fault[1] and fault[0] < one.end()
    ]
    return (pairs[0][1].start(), pairs[-1][1].end()) if pairs else None


def _tokens(text: str, lines: Iterable[Span]) -> list[_Line]:
    return [list(_TOKEN.finditer(text, *line)) for line in lines]


def _matcher(old: Sequence[object], new: Sequence[object]) -> SequenceMatcher[object]:
    return SequenceMatcher(None, old, new, autojunk=len(old) * len(new) > _MANY_PAIRS)


def _paired_lines(written: list[_Line], built: list[_Line]) -> Iterator[tuple[_Line, _Line]]:
    """Equal lines one by one, and each run of the others as a whole."""
    keys = ([tuple(token[0] for token in line) for line in side] for side in (written, built))
    for kind, a, b, c, d in _matcher(*keys).get_opcodes():
        if kind == "equal":
            yield from zip(written[a:b], built[c:d], strict=True)
        else:
            yield list(chain(*written[a:b])), list(chain(*built[c:d]))


def _equal_tokens(old: _Line, new: _Line) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    for a, b, size in _matcher([t[0] for t in old], [t[0] for t in new]).get_matching_blocks():
        # A lone bracket or colon of the markup may pair with anything.
        if size == len(old) or any(re.match(r"\w", token[0]) for token in old[a : a + size]):
            yield from zip(old[a : a + size], new[b : b + size], strict=True)
