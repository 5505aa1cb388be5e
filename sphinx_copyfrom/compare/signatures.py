"""Describe how an object's signature changed between two versions."""

from collections.abc import Iterator, Sequence

from ..checks.signatures.comparing import CallForm, call_forms
from ..checks.signatures.drawing import one_line
from ..checks.signatures.parsing import (
    ARGS,
    KEYWORD_ONLY,
    KWARGS,
    POSITIONAL,
    POSITIONAL_ONLY,
    Parameter,
)
from ..core.location import Location
from ..library.answers import SignatureInfo
from ..worker.protocol import Value
from .changes import ApiChange, ChangedValue, Kind

_CALLABLE = ("class", "function")
_PASSED = {
    POSITIONAL: "either way",
    POSITIONAL_ONLY: "by position only",
    KEYWORD_ONLY: "by name only",
}


def signature_change(
    name: str, old: SignatureInfo, new: SignatureInfo, places: Sequence[Location]
) -> ApiChange | None:
    if message := _change_of_kind(old, new):
        return ApiChange("signature", name, message, tuple(places))
    before, after = call_forms(old), call_forms(new)
    # A signature from a docstring is too imprecise to compare with a real one.
    if not before or not after or before[0].from_docstring != after[0].from_docstring:
        return None
    moves, others = list(_moves(before[0], after[0])), list(_other_changes(before[0], after[0]))
    if not moves and not others:
        return None
    short = name.rpartition(".")[2]
    value = ChangedValue(
        "signature", one_line(short, before[0].parameters), one_line(short, after[0].parameters)
    )
    kind: Kind = "moved" if moves else "signature"
    return ApiChange(kind, name, "; ".join(moves + others), tuple(places), (value,))


def _change_of_kind(old: SignatureInfo, new: SignatureInfo) -> str | None:
    if (old.kind in _CALLABLE) != (new.kind in _CALLABLE) and "enum" not in (old.kind, new.kind):
        return f"it was a {old.kind}, and is a {new.kind}"
    if old.is_async != new.is_async:
        return f"it is {'now' if new.is_async else 'no longer'} async"
    if old.signatures and new.signatures and old.has_receiver != new.has_receiver:
        return f"it {'now' if new.has_receiver else 'no longer'} needs an instance"
    if old.constant and new.constant and _differ(old.constant, new.constant):
        was, now = old.constant["text"], new.constant["text"]
        return "it has another value" if was == now else f"it was {was}, and is {now}"
    return None


def _positions(form: CallForm) -> dict[str, int]:
    names = [p.name for p in form.parameters if p.kind in (POSITIONAL_ONLY, POSITIONAL)]
    return {name: number for number, name in enumerate(names, 1)}


def _moves(old: CallForm, new: CallForm) -> Iterator[str]:
    """Positional parameters that moved, which can break callers without any error."""
    now = _positions(new)
    for name, position in _positions(old).items():
        if now.get(name, position) != position:
            yield f"{name!r} moved from position {position} to {now[name]}"


def _by_name(form: CallForm, other: CallForm) -> dict[str, Parameter]:
    """Parameters by label. Renaming `*args` or a positional-only parameter is not a change."""
    stars = {ARGS: "*args", KWARGS: "**kwargs"}
    return {
        stars.get(p.kind)
        or (
            f"parameter {n}"
            if p.kind == POSITIONAL_ONLY and p.name not in other.names
            else repr(p.name)
        ): p
        for n, p in enumerate(form.parameters, 1)
    }


def _other_changes(old: CallForm, new: CallForm) -> Iterator[str]:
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
            yield f"{name} {_change_of_default(was.default['text'], now.default['text'])}"


def _change_of_default(was: str, now: str) -> str:
    if was == now:  # only the source of a computed value is shown
        return f"defaults to {now}, which has another value"
    return f"defaulted to {was}, now {now}"


def _differ(was: Value, now: Value) -> bool:
    if "file_digest" in was and "file_digest" in now:  # install folders differ
        return was["file_digest"] != now["file_digest"]
    if "digest" in was and "digest" in now:
        return was["digest"] != now["digest"]
    if "repr_digest" in was and "repr_digest" in now:
        return was["repr_digest"] != now["repr_digest"]
    has_digest = ["digest" in side for side in (was, now)]
    return was["text"] != now["text"] or any(has_digest)
