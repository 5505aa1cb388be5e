"""Compare the arguments of one call with what the library takes, and once took."""

from dataclasses import replace

from ...library.answers import Question, UseInfo
from ...worker.protocol import STEPS, SUBCLASS, CallSpec
from ..base import Context
from ..changes import change_of_parameter, history_of
from .calls import call_faults
from .uses import BAD_CALL, Call, Fault, Use, Word, plain_path, removed


def argument_faults(use: Use, path: str, info: UseInfo, context: Context) -> list[Fault] | None:
    """None if it cannot be told."""
    if not (call := use.call):
        return []
    if not info.calls:
        return None
    last, name = path.rpartition(".")[2], plain_path(path)
    if last in STEPS:
        name += ".__call__" * (last != SUBCLASS)
    elif info.inferred_class:
        name = f"{info.inferred_class}.{last}"
    at = use.attributes[-1] if use.attributes else use.word
    faults, specs = _misfits(call, info, name, at), info.calls
    if not faults and (target := handed_to(use, info)):
        inner = context.library.answer(Question("use", target))
        if isinstance(inner, UseInfo) and inner.calls:
            own = {parameter["name"] for spec in specs for parameter in spec["parameters"]}
            others = tuple(word for word in call.keywords if word.text not in own)
            call, specs = replace(call.with_only_keywords(), keywords=others), inner.calls
            faults = _misfits(call, inner, plain_path(target), at)
    faults = _with_changes(faults, call, specs, context)
    lacks = history_of(context).lacks
    sure = [f for f in faults if not use.is_guess or f.change or lacks(use.package, f.word.text)]
    return sure if sure or not faults else None


def handed_to(use: Use, info: UseInfo) -> str:
    """In `Middleware(Session, key=1)`, the keywords may be for the first argument."""
    first = use.call.first if use.call else ()
    if len(first) != 1 or (first[0].endswith(SUBCLASS) and use.defined):
        return ""
    firsts = (
        (spec["hands_keywords_to"], p["name"])
        for spec in info.calls
        for p in spec["parameters"][:1]
    )
    return first[0] if any(taker == name for taker, name in firsts) else ""


def _misfits(call: Call, info: UseInfo, name: str, at: Word) -> list[Fault]:
    for spec in info.calls:
        faults = call_faults(call, spec, name, at)
        if faults and info.has_receiver:  # `Tensor.add(y)` is a usual way to write `x.add(y)`
            unbound = call_faults(call, {**spec, "parameters": spec["parameters"][1:]}, name, at)
            faults = unbound and faults
        if faults:
            return faults
    return []


def _with_changes(
    faults: list[Fault], call: Call, specs: list[CallSpec], context: Context
) -> list[Fault]:
    """History explains a keyword that is refused, and finds one that `**kwargs` would swallow."""
    for word in call.keywords if history_of(context).knows_anything else ():
        if change := change_of_parameter(word.text, specs, context):
            refused = [fault for fault in faults if fault.rule is BAD_CALL and fault.word == word]
            told = [replace(fault, change=change) for fault in refused] or [removed(word, change)]
            faults = [fault for fault in faults if fault not in refused] + told
    return faults
