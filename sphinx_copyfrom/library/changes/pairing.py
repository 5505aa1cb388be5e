"""Tell a rename from a removal, by what stayed the same. The spelling of names plays no part."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from .definitions import Definition, Kind

_SHORT = 25  # tokens; unrelated bodies of this length are often alike by chance
_ALIKE = 0.8
_CLEAR_LEAD = 0.1  # of the best successor over the next
_LONGEST_COMPARED = 400  # tokens that are compared in order; longer bodies are compared as bags
_ITSELF = "§"
_NO_BODY: tuple[list[str], ...] = (["pass"], [".", ".", "."], [])


class Loss(NamedTuple):
    kind: Kind
    owner: str  # the qualified name of its class or function afterwards; empty in a module
    new: str  # empty if nothing proves a rename
    gained: set[str]  # the names that its holder got in the same change
    may_be_taken: bool  # by `**kwargs`


def losses(name: str, before: Definition, after: Definition, owner: str = "") -> Iterator[Loss]:
    """Each definition of this name that is gone, while what held it is still there."""
    for old in before.children.values():
        if old.name == name and old.kind != "import" and name not in after.children:
            new = _renames(before, after).get(name, "")
            gained = after.children.keys() - before.children.keys()
            yield Loss(old.kind, owner, new, gained, after.takes_any_keyword)
        if any(inner.name == name for _, inner in old.walk()):
            now = old.name if old.name in after.children else _renames(before, after).get(old.name)
            if now and after.children[now].kind == old.kind:
                yield from losses(name, old, after.children[now], f"{owner}.{now}".lstrip("."))


@lru_cache(maxsize=64)
def _renames(before: Definition, after: Definition) -> dict[str, str]:
    """Of the names in one module, class or list of parameters."""
    gone = [d for name, d in before.children.items() if name not in after.children]
    fresh = [d for name, d in after.children.items() if name not in before.children]
    found: dict[str, str] = {}
    # A body may use another name that was renamed with it, so each round can prove more.
    while pairs := dict(_Round(before, after, found).pairs(gone, fresh)):
        found |= pairs
        gone = [old for old in gone if old.name not in pairs]
        fresh = [new for new in fresh if new.name not in pairs.values()]
    aliases = {old.name: _stands_for(old) for old in gone}
    return found | {old: new for old, new in aliases.items() if new in after.children}


class _Round:
    def __init__(self, before: Definition, after: Definition, known: Mapping[str, str]) -> None:
        self._before, self._after, self._known = before, after, known
        self._old_places = _places([known.get(n, n) for n in before.children], after.children)
        kept = {known.get(name, name) for name in before.children}
        self._new_places = _places(list(after.children), kept)

    def pairs(
        self, gone: Sequence[Definition], fresh: Sequence[Definition]
    ) -> Iterator[tuple[str, str]]:
        """Those in which each is clearly the other's best match."""
        scores = {
            (old.name, new.name): score
            for old in gone
            for new in fresh
            if old.kind == new.kind != "import" and (score := self._score(old, new))
        }
        for (old, new), score in scores.items():
            rivals = (s for pair, s in scores.items() if (pair[0] == old) != (pair[1] == new))
            if all(score >= other + _CLEAR_LEAD for other in rivals):
                yield old, new

    def _score(self, old: Definition, new: Definition) -> float:
        """0 if nothing proves that they are the same thing."""
        is_in_place = self._old_places[old.name] == self._new_places[new.name]
        if old.kind in ("parameter", "value"):
            likeness = self._likeness_of_variables(old, new, is_in_place)
        else:
            likeness = self._likeness_of_bodies(old, new, is_in_place)
        return likeness and likeness + 2 * _CLEAR_LEAD * is_in_place

    def _likeness_of_variables(self, old: Definition, new: Definition, is_in_place: bool) -> float:
        """The same default or value, and the same use."""
        was, now = self._tokens(old.head, old, self._known), self._tokens(new.head, new, {})
        old_uses = _surroundings(self._tokens(self._before.body, old, self._known))
        new_uses = _surroundings(self._tokens(self._after.body, new, {}))
        if was != now:
            return 0
        if not (old_uses or new_uses):
            return float(is_in_place)
        shared = _share(old_uses, new_uses)
        is_telling = is_in_place or old.kind == "parameter" or len(was) > 3
        return shared if is_telling and shared >= (0.5 if is_in_place else 1) else 0

    def _likeness_of_bodies(self, old: Definition, new: Definition, is_in_place: bool) -> float:
        parameters = old.kind == "function" and len(old.children) == len(new.children)
        known = {**self._known, **dict(zip(old.children, new.children, strict=False))}
        was = self._tokens(old.body, old, known if parameters else self._known)
        # The old name may stay in the body, as that of another object's method which it calls.
        now = self._tokens(new.body, new, {old.name: _ITSELF})
        says_the_same = _without(old.name, old.docstring) in (
            _without(new.name, new.docstring),
            _without(old.name, new.docstring),
        )
        if min(len(was), len(now)) >= _SHORT:
            likeness = _likeness(was, now)
            is_vouched_for = says_the_same and old.docstring
            return likeness if likeness >= (0.6 if is_vouched_for else _ALIKE) else 0
        has_same_head = parameters or (old.kind == "class" and len(old.head) == len(new.head))
        if was != now:
            is_near = says_the_same and old.docstring and _likeness(was, now) >= _ALIKE
            return _ALIKE if is_near and has_same_head and is_in_place else 0
        if was in _NO_BODY or was[:2] == ["raise", "NotImplementedError"]:
            has_same_bases = self._tokens(old.head, old, self._known) == new.head
            return float(is_in_place and says_the_same and has_same_head and has_same_bases)
        return float(has_same_head and (is_in_place or says_the_same))

    @staticmethod
    def _tokens(tokens: list[str], own: Definition, known: Mapping[str, str]) -> list[str]:
        """With a mark for its own name, and the new spelling of names that are paired already."""
        spellings = {**known, own.name: _ITSELF}
        spellings |= {q + old + q: q + new + q for old, new in spellings.items() for q in "'\""}
        return [spellings.get(token, token) for token in tokens]


def _places(names: Sequence[str], kept: Mapping[str, object] | set[str]) -> dict[str, object]:
    """For each name, the nearest one above it that both versions have, and how far that is."""
    places: dict[str, object] = {}
    anchor, distance = "", 0
    for name in names:
        anchor, distance = (name, 0) if name in kept else (anchor, distance + 1)
        places[name] = anchor, distance
    return places


def _surroundings(tokens: list[str]) -> Counter[object]:
    """The token on each side of each use of a name, each side by itself."""
    places = [at for at, token in enumerate(tokens) if token == _ITSELF]
    return Counter((side, *tokens[at + side : at + side + 1]) for at in places for side in (-1, 1))


def _share(one: Counter[object], other: Counter[object]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total())


def _likeness(one: list[str], other: list[str]) -> float:
    if 2 * min(len(one), len(other)) < 0.6 * (len(one) + len(other)) or not (one and other):
        return 0
    if max(len(one), len(other)) > _LONGEST_COMPARED:
        return _share(*(Counter[object](pairwise(own)) for own in (one, other)))
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def _without(name: str, text: str) -> str:
    return re.sub(rf"\b{re.escape(name)}\b", _ITSELF, text)


def _stands_for(old: Definition) -> str:
    """The name for which it was only an alias, as an old name often is before it is removed."""
    if old.kind == "value":
        return old.head[0] if len(old.head) == 1 else ""
    passed = " , ".join(rf"(?:{name} = )?{name}" for name in map(re.escape, old.children))
    call = rf"(?:\( (?:{passed}|\* \w+ , \*\* \w+) ?(?:, )?\))"
    warning = r"(?:import warnings )?(?:\w+ \. )?warn \( .* \) "
    alias = rf"{warning}(?:return )?(?:await )?(?:self \. |cls \. )?(\w+) ?{call}?"
    match = old.kind == "function" and re.fullmatch(alias, " ".join(old.body), re.DOTALL)
    return match[1] if match else ""
