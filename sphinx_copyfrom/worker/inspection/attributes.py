"""Take one step along a dotted path."""

from __future__ import annotations

import functools
import importlib.util
import inspect
import pkgutil
import sys
import types
import typing
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

ABSENT = object()
_PROPERTIES = (property, functools.cached_property)


def member(parent: Any, prefix: str, name: str) -> Any:
    """An attribute of the object at `prefix`, or a submodule that is imported already."""
    found = attribute(parent, name)
    if found is ABSENT and sys.modules.get(prefix, parent) is not parent:
        # A function hides the module of the same name.
        found = attribute(sys.modules[prefix], name)
    return sys.modules.get(f"{prefix}.{name}") or ABSENT if found is ABSENT else found


def attribute(parent: Any, name: str) -> Any:
    static = inspect.getattr_static(parent, name, ABSENT)
    if isinstance(static, _PROPERTIES):  # its docstring is wanted, not its value
        return static
    try:
        return getattr(parent, name)
    except AttributeError:
        return static


def is_importable(name: str) -> bool:
    if name in sys.modules or name.rpartition(".")[0] not in sys.modules:
        return False
    try:
        return importlib.util.find_spec(name) is not None
    except (ImportError, AttributeError, TypeError, ValueError):
        return False


def names_of(parent: Any, private: bool) -> Sequence[str]:
    if type(parent) is types.ModuleType:
        return _names_of_module(parent, private, len(vars(parent)))
    return _names_of(parent, private)


@functools.lru_cache(maxsize=64)
def _names_of_module(module: types.ModuleType, private: bool, size: int) -> Sequence[str]:
    """`size` makes it list the module again once a lazy attribute has been added."""
    return _names_of(module, private)


def _names_of(parent: Any, private: bool) -> Sequence[str]:
    names = []
    with suppress(Exception):
        names += dir(parent)
        names += [module.name for module in pkgutil.iter_modules(vars(parent)["__path__"])]
    return tuple(name for name in names if private or not name.startswith("_"))


def unaliased(value: Any) -> Any:
    """The class `Box` for `Box[int]`, through which its methods look like plain functions."""
    with suppress(Exception):
        origin = typing.get_origin(value)
        # `Annotated` and a union are classes too, but they stand for others.
        if inspect.isclass(origin) and origin.__name__ not in ("Annotated", "Union", "UnionType"):
            return origin
    return value


def is_unbound_proxy(value: Any) -> bool:
    """A stand-in for an object that comes later, such as a request. Any look at it raises."""
    if issubclass(type(value), (type, types.ModuleType)):
        return False
    try:
        hasattr(value, "copyfrom_absent")
    except Exception:
        return True
    return False
