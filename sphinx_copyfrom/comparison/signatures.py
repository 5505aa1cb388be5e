"""How an object's way of being called changed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from ..claims.comparing import Callee, callees
from ..claims.defaults import agrees
from ..claims.drawing import one_line
from ..claims.signatures import ARGS, KEYWORD_ONLY, KWARGS, POSITIONAL, POSITIONAL_ONLY, Parameter
from ..library.objects import Live
from ..model import Location
from .changes import Change, Kind, Value

_CALLABLE = ("class", "function")
_PASSED = {
    POSITIONAL: "either way",
    POSITIONAL_ONLY: "by position only",
    KEYWORD_ONLY: "by name only",
}


def signature_change(name: str, old: Live, new: Live, places: Sequence[Location]) -> Change | None:
    if message := _of_nature(old, new):
        return Change("signature", name, message, tuple(places))
    before, after = callees(old.facts), callees(new.facts)
    # A signature in a docstring is too loose to set against a real one.
    if not before or not after or before[0].from_docstring != after[0].from_docstring:
        return None
    moves, others = list(_moves(before[0], after[0])), list(_others(before[0], after[0]))
    if not moves and not others:
        return None
    short = name.rpartition(".")[2]
    value = Value(
        "signature", one_line(short, before[0].parameters), one_line(short, after[0].parameters)
    )
    kind: Kind = "moved" if moves else "signature"
    return Change(kind, name, "; ".join(moves + others), tuple(places), (value,))


def _of_nature(old: Live, new: Live) -> str | None:
    was, now = old.facts, new.facts
    if (old.kind in _CALLABLE) != (new.kind in _CALLABLE) and "enum" not in (old.kind, new.kind):
        return f"it was a {old.kind}, and is a {new.kind}"
    if was["awaited"] != now["awaited"]:
        return f"it is {'now' if now['awaited'] else 'no longer'} async"
    if was["signatures"] and now["signatures"] and was["receiver"] != now["receiver"]:
        return f"it {'now' if now['receiver'] else 'no longer'} needs an instance"
    if was["constant"] and now["constant"] and _differ(was["constant"], now["constant"]):
        return f"it was {was['constant']['text']}, and is {now['constant']['text']}"
    return None


def _positions(callee: Callee) -> dict[str, int]:
    names = [p.name for p in callee.parameters if p.kind in (POSITIONAL_ONLY, POSITIONAL)]
    return {name: number for number, name in enumerate(names, 1)}


def _moves(old: Callee, new: Callee) -> Iterator[str]:
    """These break a caller in silence."""
    now = _positions(new)
    for name, position in _positions(old).items():
        if now.get(name, position) != position:
            yield f"{name!r} moved from position {position} to {now[name]}"


def _by_name(callee: Callee, other: Callee) -> dict[str, Parameter]:
    """No caller writes the name of `*args`, or of a positional-only parameter."""
    stars = {ARGS: "*args", KWARGS: "**kwargs"}
    return {
        stars.get(p.kind)
        or (
            f"parameter {n}"
            if p.kind == POSITIONAL_ONLY and p.name not in other.names
            else repr(p.name)
        ): p
        for n, p in enumerate(callee.parameters, 1)
    }


def _others(old: Callee, new: Callee) -> Iterator[str]:
    before, after = _by_name(old, new), _by_name(new, old)
    yield from (f"{name} is gone" for name in before if name not in after)
    for name, now in after.items():
        was = before.get(name)
        if was is None:
            yield f"{name} is new{' and required' if now.is_required else ''}"
            continue
        if was.kind != now.kind:
            yield f"{name} is now passed {_PASSED[now.kind]}"
        if was.is_required != now.is_required:
            yield f"{name} is now {'required' if now.is_required else 'optional'}"
        elif was.default and now.default and _differ(was.default, now.default):
            yield f"{name} defaulted to {was.default['text']}, now {now.default['text']}"


def _differ(was: dict[str, Any], now: dict[str, Any]) -> bool:
    if all(os.path.isabs(side["text"].strip("'")) for side in (was, now)):  # into each install
        return bool(os.path.basename(was["text"]) != os.path.basename(now["text"]))
    if "value" in was and "value" in now:
        return not agrees(repr(was["value"]), {**now, "text": ""}, {})
    return bool(was["text"] != now["text"])
