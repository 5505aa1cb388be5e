"""Could code use a path such as `lib.Adam.().step`? No object is made to find out."""

from __future__ import annotations

import functools
import inspect
import sys
import types
import warnings
from typing import Any, Literal, NamedTuple

from ..protocol import (
    A_MODULE,
    AWAITED,
    CALLED,
    ENTERED,
    ENTERED_ASYNC,
    INSTANCE,
    ITEM,
    STEPS,
    SUBCLASS,
    CallSpec,
    Deprecation,
    NeedsModule,
    UseAnswer,
)
from .attributes import ABSENT, is_importable, is_unbound_proxy, member, names_of, unaliased
from .calls import calls_of, method_calls
from .deprecation import ABOUT_THE_FUTURE, deprecation_of
from .docstrings import layers_of, probe
from .later import dotted_strings, instances_may_have, module_may_get
from .results import NotImported, Result, attribute_result, makes_own_instances, result_of
from .spelling import is_slip, likely_meant
from .subclasses import hooks_may_add, overriders, subclasses_may_have, subclasses_of

_PROPERTIES = (property, functools.cached_property)


class _Thing(NamedTuple):
    """What the path stands for so far. For an instance, `value` is its class."""

    value: Any
    form: Literal["object", "instance", "method", "unknown"] = "object"
    receiver: _Thing | None = None  # what it was taken from
    waits_for: tuple[str, ...] = ()  # as a coroutine waits for `await`
    is_declared: bool = False  # only its type is known, so a subclass may stand in for it
    is_derived: bool = False  # the page has made a subclass of its own


_UNKNOWN = _Thing(None, "unknown")


def describe_use(path: str) -> UseAnswer | NeedsModule:
    try:
        return _Walk(path).answer()
    except NotImported as absent:
        return NeedsModule(status="needs", module=str(absent))


class _Walk:
    def __init__(self, path: str) -> None:
        self._path, self._parts = path, path.split(".")
        self._holders: list[list[str]] = [[]]
        self._deprecations: list[Deprecation] = []
        self._class = ""

    def answer(self) -> UseAnswer:
        thing = _Thing(sys.modules[self._parts[0]])
        for depth, name in enumerate(self._parts[1:], 1):
            # An instance may have a value of its own in place of what its class holds.
            is_opaque = thing.form == "unknown" or (thing.form == "method" and name != CALLED)
            if is_opaque or (thing.waits_for and thing.waits_for[0] != name):
                return self._answer("unknown", depth)
            if name in STEPS:
                self._holders.append([])
                if (thing := _after(thing, name)) is _UNKNOWN:
                    return self._answer("unknown", depth)
                continue
            holder = thing._replace(value=unaliased(thing.value))
            holder = _narrowed(holder, name) if holder.is_declared else holder
            self._note_holder(holder)
            if (found := self._member(holder, depth)) is None:
                return self._absent(holder, depth)
            thing = found
        if thing.form == "method":
            return self._answer("found", len(self._parts), _method_calls(thing, self._parts[-1]))
        answer = self._answer("found", len(self._parts), _calls(thing))
        if thing.form == "object" and thing.receiver and inspect.isclass(thing.receiver.value):
            is_static = _on_class(thing.receiver.value, self._parts[-1]) is thing.value
            answer["has_receiver"] = is_static and hasattr(type(thing.value), "__get__")
        return answer

    def _note_holder(self, holder: _Thing) -> None:
        value = holder.value
        kind = value if inspect.isclass(value) else type(value)
        bases = [base.__name__ for base in kind.__mro__ if base.__module__ != "builtins"]
        bases += [own.__name__ for own in subclasses_of(kind)] if holder.is_declared else []
        self._holders.append([A_MODULE] if isinstance(value, types.ModuleType) else bases)
        self._class = _public_name(kind) if holder.is_declared else ""

    def _member(self, holder: _Thing, depth: int) -> _Thing | None:
        name, prefix = self._parts[depth], ".".join(self._parts[:depth])
        if holder.form == "instance":
            static = _on_class(holder.value, name)
            self._note_deprecation(static, depth)
            return _of_instance(holder, name, static)
        with warnings.catch_warnings(record=True) as caught:  # as from a module's `__getattr__`
            warnings.simplefilter("always")
            found = member(holder.value, prefix, name)
        if found is not ABSENT and is_unbound_proxy(found):
            return _UNKNOWN
        if found is not ABSENT:
            said = [str(w.message) for w in caught if issubclass(w.category, ABOUT_THE_FUTURE)]
            is_lazy_module = isinstance(found, types.ModuleType)  # its import may warn of anything
            self._note_deprecation(
                found, depth, [s for s in said if name in s or not is_lazy_module]
            )
            return _Thing(found, receiver=holder)
        if is_importable(prefix):
            raise NotImported(prefix)
        if not is_importable(f"{prefix}.{name}"):
            return None
        if depth + 1 < len(self._parts):  # a mere mention must not run a module
            raise NotImported(f"{prefix}.{name}")
        return _UNKNOWN

    def _note_deprecation(self, found: Any, depth: int, said: list[str] | None = None) -> None:
        advice = said[0] if said else deprecation_of(found)
        if advice is not None:
            inner = layers_of(found)[0]
            own = "" if said else probe(inner, "__qualname__") or probe(inner, "__name__")
            name = own if isinstance(own, str) and own else self._parts[depth]
            self._deprecations.append(Deprecation(depth=depth, name=name, advice=advice))

    def _absent(self, holder: _Thing, depth: int) -> UseAnswer:
        name = self._parts[depth]
        if _may_come_later(holder, name):
            return self._answer("unknown", depth)
        answer = self._answer("missing", depth)
        names = names_of(holder.value, private=name.startswith("_"))
        answer["similar"], answer["is_slip"] = likely_meant(name, names), is_slip(name, names)
        answer["is_key"] = self._path in dotted_strings(self._parts[0])
        return answer

    def _answer(
        self,
        outcome: Literal["found", "missing", "unknown"],
        depth: int,
        calls: list[CallSpec] | None = None,
    ) -> UseAnswer:
        return UseAnswer(
            status="use",
            outcome=outcome,
            depth=depth,
            similar=None,
            is_slip=False,
            is_key=False,
            calls=calls or [],
            has_receiver=False,
            holders=self._holders,
            inferred_class=self._class,
            deprecations=self._deprecations,
        )


def _narrowed(holder: _Thing, name: str) -> _Thing:
    """If only one subclass of the declared class has the name, the object is of that one."""
    owners = (
        set(overriders(holder.value, name)) if _on_class(holder.value, name) is ABSENT else set()
    )
    return holder._replace(value=owners.pop()) if len(owners) == 1 else holder


def _of_instance(holder: _Thing, name: str, static: Any) -> _Thing | None:
    if isinstance(static, _PROPERTIES):
        return _instance(result_of(static), holder)
    if result := attribute_result(holder.value, name):
        return _instance(result, holder)
    return None if static is ABSENT else _Thing(static, "method", holder)


def _after(thing: _Thing, step: str) -> _Thing:
    """The result of a step that is no attribute, such as a call."""
    value = unaliased(thing.value)
    if thing.waits_for:
        return thing._replace(waits_for=thing.waits_for[1:])
    if thing.form == "object" and inspect.isclass(value):
        if step == SUBCLASS:
            return thing._replace(value=value, is_derived=True)
        is_declared = step == INSTANCE and not thing.is_derived
        is_instance = step == INSTANCE or (step == CALLED and makes_own_instances(value))
        own = _Thing(value, "instance", is_declared=is_declared, is_derived=thing.is_derived)
        return own if is_instance else _UNKNOWN
    if step == CALLED and thing.form != "instance":
        is_called = callable(value) or isinstance(value, (classmethod, staticmethod))
        return _instance(result_of(value), thing.receiver) if is_called else _UNKNOWN
    if thing.form == "instance" and step == ITEM:
        return _instance(result_of(_on_class(value, "__getitem__")), thing)
    if thing.form == "instance" and step in (ENTERED, ENTERED_ASYNC):
        if step == ENTERED:
            return _instance(result_of(_on_class(value, "__enter__")), thing)
        entering = _instance(result_of(_on_class(value, "__aenter__")), thing)
        return _after(entering, AWAITED) if entering.waits_for == (AWAITED,) else _UNKNOWN
    return _UNKNOWN


def _instance(result: Result | None, receiver: _Thing | None) -> _Thing:
    if result and result.kind:
        return _Thing(result.kind, "instance", None, result.waits_for, is_declared=True)
    if not (result and receiver) or isinstance(receiver.value, types.ModuleType):
        return _UNKNOWN
    kind = receiver.value if inspect.isclass(receiver.value) else type(receiver.value)
    is_declared = receiver.is_declared or receiver.form == "object"
    return _Thing(kind, "instance", None, result.waits_for, is_declared, receiver.is_derived)


def _calls(thing: _Thing) -> list[CallSpec]:
    if thing.form == "instance" and not thing.waits_for:
        return _method_calls(thing._replace(receiver=thing), "__call__")
    if thing.form != "object" or (thing.is_derived and hooks_may_add(thing.value, "__init__")):
        return []
    is_derived = thing.is_derived or (thing.receiver and thing.receiver.is_derived)
    return calls_of(thing.value, is_final=not is_derived)


def _method_calls(method: _Thing, name: str) -> list[CallSpec]:
    holder = method.receiver
    assert holder
    is_final = not (holder.is_derived or (holder.is_declared and type.__subclasses__(holder.value)))
    calls = method_calls(holder.value, name, is_final=is_final)
    shapes = [call["parameters"] for call in calls]
    for subclass in overriders(holder.value, name) if holder.is_declared else ():
        if [call["parameters"] for call in method_calls(subclass, name)] != shapes:
            return []
    return calls


def _on_class(kind: type, name: str) -> Any:
    """As its instances see it, so without what its metaclass has."""
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), ABSENT)


def _may_come_later(holder: _Thing, name: str) -> bool:
    value = holder.value
    if isinstance(value, types.ModuleType):
        return module_may_get(value, name)
    if inspect.isclass(value):  # pages write `Adam.step` for `adam.step`
        return (
            instances_may_have(value, name)
            or (holder.is_declared and subclasses_may_have(value, name))
            or (holder.is_derived and hooks_may_add(value, name))
        )
    # A global that is set later, the value of a property, or what a factory function returns.
    is_stand_in = value is None or hasattr(type(value), "__get__") or inspect.isroutine(value)
    return is_stand_in or instances_may_have(type(value), name)


def _public_name(kind: type) -> str:
    """`lib.Tray`, though it is defined in `lib._trays`."""
    parts = str(kind.__module__).split(".")
    modules = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
    holders = (
        m
        for m in modules
        if (probe(sys.modules.get(m), "__dict__") or {}).get(kind.__name__) is kind
    )
    return f"{next(holders, kind.__module__)}.{kind.__qualname__}"
