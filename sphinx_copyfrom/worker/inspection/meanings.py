"""Tell a name's other spelling from another name that only looks like it, word by word."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
# A name means something else once a word of it gives way to another of the same group.
_CONTRASTS = [
    group.split()
    for group in """
    ns us ms s nsec usec msec sec secs seconds nanos micros millis minutes mins hours days
    nano micro milli kilo mega giga
    bit byte kbyte mbyte kb mb gb tb kib mib gib
    deg rad degrees radians
    min max, minimum maximum, minor major, lower upper, floor ceil, inner outer
    in out, im ex, in ex, in de, en de, en dis, un re, up down, on off, to from
    pre post suf, sub super, asc desc, for back, forward backward, left right
    get set, read write, load dump, start stop, first last, row col, width height
    sin cos tan sinh cosh tanh, any all, mean median, uint int, sync async
    """.replace(",", "\n").split("\n")
]
# At the start of a word these turn it round, or pick an axis or a side: `unpack`, `ifft`, `xlim`.
_PREFIXES = ("", *"ahilrvxyz", "anti", "arc", "de", "dis", "in", "inv", "nan", "no", "non", "un")
_NEGATIONS = {"async", "inv", "inverse", "no", "non", "not", "reverse", "un", "without"}
_SHORT = 3  # letters; in a word so short, each letter matters: `csv` and `tsv`


def may_mean_the_same(old: str, new: str) -> bool:
    """Whether `new` may be `old` spelt right, shortened, or spelt out."""
    was, now = _words(old), _words(new)
    if "".join(was) == "".join(now):
        return True
    if re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return False
    lost, added = [w for w in was if w not in now], [w for w in now if w not in was]
    if not added:  # it drops a word, or has the same words in another order
        return not lost and len(was) == len(now) and not {"to", "from", "2"}.intersection(was)
    if _NEGATIONS.intersection(added) or _contrast("".join(was), "".join(now)):
        return False
    if any(_contrast(one, other) for one in lost for other in added):
        return False
    if all(any(_is_variant(one, other) for other in added) for one in lost):
        return True
    one, other = "".join(lost), "".join(added)  # the words may be divided elsewhere
    return len(lost) != len(added) and abs(len(one) - len(other)) < 2 and _is_variant(one, other)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _contrast(one: str, other: str) -> bool:
    stems = [{word[len(p) :] for p in _PREFIXES if word.startswith(p)} for word in (one, other)]
    return any(len(stem) >= _SHORT for stem in stems[0] & stems[1]) or any(
        (one == head + ours + tail and other == head + theirs + tail)
        # Inside a word, a letter or two are no word of their own.
        and (min(len(ours), len(theirs)) >= _SHORT or not head)
        and (min(len(ours), len(theirs)) > 1 or not tail)
        for group in _CONTRASTS
        for ours in group
        if ours in one
        for head, _, tail in (one.partition(ours), one.rpartition(ours))
        for theirs in group
    )


def _is_variant(one: str, other: str) -> bool:
    if sorted(one) == sorted(other) or one.startswith(other) or other.startswith(one):
        return True
    if max(len(one), len(other)) <= _SHORT:
        return False
    return SequenceMatcher(None, one, other).ratio() >= 0.7
