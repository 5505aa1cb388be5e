"""Find the runs of words that differ between two rendered pages."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby, pairwise

from rapidfuzz.distance import Levenshtein

from .words import Word

Hunk = tuple[range, range]  # the old words, and the new ones in their place


def hunks_between(old: list[Word], new: list[Word]) -> list[Hunk]:
    """In the order of the page. A word also differs if a space before it has come or gone."""
    hunks: list[Hunk] = []
    a = b = 0
    for gone, added in (*_changed_words(old, new), (range(len(old), 0), range(len(new), 0))):
        for i, j in zip(range(a, gone.start), range(b, added.start), strict=True):
            # The space after a changed word is part of that change.
            if {old[i].is_spaced, new[j].is_spaced} == {True, False} and i > a:
                hunks.append((range(i - 1, i + 1), range(j - 1, j + 1)))
        hunks += [(gone, added)] if gone or added else []
        a, b = gone.stop, added.stop
    return _joined(hunks)


def _joined(hunks: list[Hunk]) -> list[Hunk]:
    joined: list[Hunk] = []
    for gone, added in hunks:
        if joined and gone.start <= joined[-1][0].stop and added.start <= joined[-1][1].stop:
            first = joined.pop()
            gone, added = range(first[0].start, gone.stop), range(first[1].start, added.stop)
        joined.append((gone, added))
    return joined


def _changed_words(old: list[Word], new: list[Word]) -> Iterator[Hunk]:
    """Whole blocks and lines of code are compared first, so that a change keeps to its own."""
    numbers: dict[object, int] = {}
    sides = [[numbers.setdefault(word.key, len(numbers)) for word in side] for side in (old, new)]
    starts = [_starts_of_lines(old), _starts_of_lines(new)]
    old_lines, new_lines = (
        [tuple(keys[a:b]) for a, b in pairwise(at)] for keys, at in zip(sides, starts, strict=True)
    )
    for kind, a, b, c, d in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        if kind != "equal":
            gone, added = range(starts[0][a], starts[0][b]), range(starts[1][c], starts[1][d])
            for own in Levenshtein.opcodes(_part(sides[0], gone), _part(sides[1], added)):
                if own.tag != "equal":
                    yield gone[own.src_start : own.src_end], added[own.dest_start : own.dest_end]


def _starts_of_lines(words: list[Word]) -> list[int]:
    lines = groupby(words, lambda word: (word.block, word.line))
    return list(accumulate((len(list(line)) for _, line in lines), initial=0))


def _part(keys: Sequence[int], indices: range) -> Sequence[int]:
    return keys[indices.start : indices.stop]
