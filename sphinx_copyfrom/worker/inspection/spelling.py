"""Guess what a misspelt name was meant to be."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches


def closest(word: str, known: Iterable[str], cutoff: float = 0.65) -> str | None:
    names = {name.lower(): name for name in sorted(known) if name != word}
    word = word.lower()

    def likeness(name: str) -> float:
        # The second measure ignores order, so it favours two swapped letters.
        matcher = SequenceMatcher(None, word, name)
        return matcher.ratio() + matcher.quick_ratio()

    close = [name for name in get_close_matches(word, names, 20, cutoff) if _akin(word, name)]
    return names[max(close, key=likeness)] if close else None


def _akin(first: str, second: str) -> bool:
    """A shared prefix does not make `sequence_scatter` a misspelling of `sequence_conv`."""
    words = [re.split(r"[-_]", name) for name in (first, second)]
    a, b = ("".join(w for w in own if w not in other) for own, other in (words, words[::-1]))
    one_slip = len(a) == len(b) and sum(a[n] != b[n] for n in range(len(a))) <= 1
    unshared = not set(words[0]) & set(words[1])
    related = a.startswith(b) or b.startswith(a) or SequenceMatcher(None, a, b).ratio() >= 0.7
    return unshared or one_slip or related or sorted(a) == sorted(b)
