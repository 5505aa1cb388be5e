"""Could code use a path such as `lib.Adam.().step`? No object is made to find out."""

from __future__ import annotations

import inspect
import sys
import types
from typing import Any, Literal

from ..protocol import CALLED, CallSpec, NeedsModule, UseAnswer
from .attributes import ABSENT, is_importable, is_unbound_proxy, member, names_of, unaliased
from .calls import calls_of, method_calls
from .later import dotted_strings, instances_may_have, module_may_get
from .spelling import is_slip, likely_meant


def describe_use(path: str) -> UseAnswer | NeedsModule:
    parts = path.split(".")
    found: Any = sys.modules[parts[0]]
    holder: Any = None
    is_instance = of_instance = False  # whether `found`, and `holder`, stand for an instance
    for depth, name in enumerate(parts[1:], 1):
        if of_instance and not is_instance:
            return _answer("unknown", depth)  # an instance may have its own value for it
        holder, of_instance, prefix = unaliased(found), is_instance, ".".join(parts[:depth])
        if name == CALLED:
            if is_instance or not _makes_own_instances(holder):
                return _answer("unknown", depth)
            is_instance = True
            continue
        is_instance = False
        found = _on_class(holder, name) if of_instance else member(holder, prefix, name)
        if found is not ABSENT and not of_instance and is_unbound_proxy(found):
            return _answer("found" if depth + 1 == len(parts) else "unknown", depth + 1)
        if found is not ABSENT:
            continue
        if is_importable(prefix):
            return NeedsModule(status="needs", module=prefix)
        if is_importable(f"{prefix}.{name}"):
            if depth + 1 == len(parts):  # a mere mention must not run a module
                return _answer("found", len(parts))
            return NeedsModule(status="needs", module=f"{prefix}.{name}")
        return _absent(holder, path, depth)
    if is_instance:
        return _answer("found", len(parts), method_calls(found, "__call__"))
    if of_instance:
        return _answer("found", len(parts), method_calls(holder, parts[-1]))
    static = _on_class(holder, parts[-1]) if inspect.isclass(holder) else ABSENT
    answer = _answer("found", len(parts), calls_of(found))
    answer["has_receiver"] = static is found and hasattr(type(found), "__get__")
    return answer


def _on_class(kind: type, name: str) -> Any:
    """As its instances see it, so without what its metaclass has."""
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), ABSENT)


def _makes_own_instances(kind: Any) -> bool:
    """`pathlib.Path()`, for one, gives an instance of another class."""
    if not inspect.isclass(kind) or type(kind).__call__ is not type.__call__:
        return False
    return not inspect.isfunction(kind.__new__) or issubclass(kind, tuple)


def _may_come_later(holder: Any, name: str) -> bool:
    if isinstance(holder, types.ModuleType):
        return module_may_get(holder, name)
    if inspect.isclass(holder):  # pages write `Adam.step` for `adam.step`
        return instances_may_have(holder, name)
    # A global that is set later, the value of a property, or what a factory function returns.
    is_stand_in = holder is None or hasattr(type(holder), "__get__") or inspect.isroutine(holder)
    return is_stand_in or instances_may_have(type(holder), name)


def _absent(holder: Any, path: str, depth: int) -> UseAnswer:
    package, name = path.partition(".")[0], path.split(".")[depth]
    if _may_come_later(holder, name):
        return _answer("unknown", depth)
    answer = _answer("missing", depth)
    names = names_of(holder, private=name.startswith("_"))
    answer["similar"], answer["is_slip"] = likely_meant(name, names), is_slip(name, names)
    answer["is_key"] = path in dotted_strings(package)
    return answer


def _answer(
    outcome: Literal["found", "missing", "unknown"], depth: int, calls: list[CallSpec] | None = None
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
    )
