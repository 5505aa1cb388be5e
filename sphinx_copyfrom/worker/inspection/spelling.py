"""Guess what a misspelt name was meant to be."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache

from .meanings import may_mean_the_same

_MOST_COMPARED = 200


def closest(word: str, known: Iterable[str], cutoff: float = 0.65) -> str | None:
    """The name that looks most like it, whatever that name means."""
    return next(iter(_alike(word, known, cutoff)), None)


def likely_meant(word: str, known: Iterable[str]) -> str | None:
    """The name to suggest. `run_sync` looks like `run_async`, but is not what was meant."""
    return next((name for name in _alike(word, known) if may_mean_the_same(word, name)), None)


def _alike(word: str, known: Iterable[str], cutoff: float = 0.65) -> list[str]:
    """The most alike first."""
    names = {name.lower(): name for name in sorted(_likeliest(word, tuple(known))) if name != word}
    word = word.lower()

    def likeness(name: str) -> tuple[bool, float]:
        # The last measure ignores order, so it favours two swapped letters.
        matcher = SequenceMatcher(None, word, name)
        return _folded(name) == _folded(word), matcher.ratio() + matcher.quick_ratio()

    close = [name for name in get_close_matches(word, names, 20, cutoff) if _akin(word, name)]
    return [names[name] for name in sorted(close, key=likeness, reverse=True)]


def _likeliest(word: str, known: tuple[str, ...]) -> Iterable[str]:
    """Comparing is slow, so of many names take those with the most pairs of letters in common."""
    if len(known) <= _MOST_COMPARED:
        return known
    index, shared = _by_pair(known), Counter[str]()
    for pair in _pairs(word):
        shared.update(index.get(pair, ()))
    return [name for name, _ in shared.most_common(_MOST_COMPARED)]


@lru_cache(maxsize=16)
def _by_pair(names: tuple[str, ...]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for name in sorted(set(names), key=lambda name: (len(name), name)):
        for pair in _pairs(name):
            index[pair].append(name)
    return index


def _pairs(name: str) -> list[str]:
    text = f" {name.lower()} "
    return sorted({text[n : n + 2] for n in range(len(text) - 1)})


def _akin(first: str, second: str) -> bool:
    """A shared prefix does not make `sequence_scatter` a misspelling of `sequence_conv`."""
    words = [re.split(r"[-_]", name) for name in (first, second)]
    a, b = ("".join(w for w in own if w not in other) for own, other in (words, words[::-1]))
    one_slip = len(a) == len(b) and sum(a[n] != b[n] for n in range(len(a))) <= 1
    unshared = not set(words[0]) & set(words[1])
    related = a.startswith(b) or b.startswith(a) or SequenceMatcher(None, a, b).ratio() >= 0.7
    return unshared or one_slip or related or sorted(a) == sorted(b)


def is_slip(word: str, known: Iterable[str]) -> bool:
    """Whether it differs from a name only in case, in underscores or by one letter."""
    return any(_folded(name) == _folded(word) or _is_typo(word, name) for name in {*known} - {word})


def _folded(name: str) -> str:
    return re.sub(r"(?<=[^_])_(?=[^_])", "", name).lower()


def _is_typo(first: str, second: str) -> bool:
    """One letter is added, lost or swapped, inside the word: `ifft` and `loads` are no typos."""
    if abs(len(first) - len(second)) > 1 or min(len(first), len(second)) < 5:
        return False
    if (first[0], first[-1]) != (second[0], second[-1]) and sorted(first) != sorted(second):
        return False
    same = next(n for n in range(len(first) + 1) if first[n : n + 1] != second[n : n + 1])
    a, b = first[same:], second[same:]
    if a[:1].isdigit() or b[:1].isdigit():
        return False
    return a[1:] == b or a == b[1:] or a[1:] == b[1:] or a[1::-1] + a[2:] == b
