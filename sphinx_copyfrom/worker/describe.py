"""Walk a dotted path to an object, and report its docstring and where that was written."""

from __future__ import annotations

import functools
import importlib.util
import inspect
import pkgutil
import sys
import types
from contextlib import suppress
from typing import Any

from .errors import describe_error
from .spelling import closest

_ABSENT = object()
_MOST_LAYERS = 20  # some objects answer `__wrapped__` for ever
_PROPERTIES = (property, functools.cached_property)


def describe(path: str) -> dict[str, Any]:
    """Imports nothing: a submodule that the walk needs is named, for a job of its own."""
    try:
        return _walk(path.split("."))
    except BaseException as error:  # a lazy attribute can raise anything
        return {"status": "error", "error": describe_error(error)}


def _walk(parts: list[str]) -> dict[str, Any]:
    parent: Any = None
    found: Any = sys.modules[parts[0]]
    module = parts[0]
    for depth, name in enumerate(parts[1:], 1):
        parent, prefix = found, ".".join(parts[:depth])
        found = _attribute(parent, name)
        if found is _ABSENT and sys.modules.get(prefix, parent) is not parent:
            # A function hides the module of the same name.
            found = _attribute(sys.modules[prefix], name)
        if found is _ABSENT:
            found = sys.modules.get(f"{prefix}.{name}") or _ABSENT
        if found is _ABSENT:
            for candidate in (prefix, f"{prefix}.{name}"):
                if _importable(candidate):
                    return {"status": "needs", "module": candidate}
            return {
                "status": "missing",
                "depth": depth,
                "similar": closest(name, _members(parent, private=name.startswith("_"))),
                "sources": _sources(parent),
            }
        if isinstance(found, types.ModuleType):
            module = found.__name__
    owner = _docstring_owner(found, parent, parts[-1])
    return {
        "status": "found",
        "docstring": _docstring(owner),
        "module": _module_name(owner) or module,
        "sources": _sources(owner),
    }


def _attribute(parent: Any, name: str) -> Any:
    static = inspect.getattr_static(parent, name, _ABSENT)
    if isinstance(static, _PROPERTIES):  # its docstring is wanted, not its value
        return static
    try:
        return getattr(parent, name)
    except AttributeError:
        return static


def _importable(name: str) -> bool:
    if name in sys.modules or name.rpartition(".")[0] not in sys.modules:
        return False
    try:
        return importlib.util.find_spec(name) is not None
    except (ImportError, AttributeError, TypeError, ValueError):
        return False


def _members(parent: Any, private: bool) -> list[str]:
    names = []
    with suppress(Exception):
        names += dir(parent)
        names += [module.name for module in pkgutil.iter_modules(vars(parent)["__path__"])]
    return [name for name in names if private or not name.startswith("_")]


def similar_package(name: str) -> str | None:
    return closest(name, (module.name for module in pkgutil.iter_modules()), cutoff=0.8)


def _probe(target: Any, name: str) -> Any:
    try:
        return getattr(target, name, None)
    except Exception:
        return None


def _docstring(target: Any) -> str | None:
    try:
        return inspect.getdoc(target)
    except Exception:
        return None


def _docstring_owner(target: Any, parent: Any, name: str) -> Any:
    """The object itself, or the ancestor whose docstring it inherits."""
    if inspect.isclass(target):
        line: list[Any] = [base for base in target.__mro__ if base is not object]
    else:
        bases = (parent if inspect.isclass(parent) else type(parent)).__mro__
        line = [target, *(_attribute(base, name) for base in bases if name in vars(base))]
    return next((item for item in line if _probe(item, "__doc__") is not None), target)


def _layers(target: Any) -> list[Any]:
    """The object and what it wraps, innermost first."""
    layers = [target]
    while len(layers) < _MOST_LAYERS:
        outer = layers[-1]
        if isinstance(outer, types.ModuleType) or inspect.isclass(outer):
            break
        if isinstance(outer, property):
            inner = outer.fget
        elif isinstance(outer, (functools.cached_property, functools.partial)):
            inner = outer.func
        elif isinstance(outer, (types.MethodType, classmethod, staticmethod)):
            inner = outer.__func__
        else:
            inner = _probe(outer, "__wrapped__")
        if inner is None or any(inner is layer for layer in layers):
            break
        layers.append(inner)
    return layers[::-1]


def _module_name(target: Any) -> str | None:
    if isinstance(target, types.ModuleType):
        return target.__name__
    for layer in _layers(target):
        for holder in (layer, _probe(layer, "__objclass__")):
            name = _probe(holder, "__module__")
            if isinstance(name, str) and name in sys.modules and name != "__main__":
                return name
    return None


def _sources(target: Any) -> list[dict[str, Any]]:
    """Where the docstring may be written, likeliest first: a file, and a line or a name in it."""
    sources = []

    def add(path: Any, line: int | None, name: Any) -> None:
        if isinstance(path, str) and path.endswith(".py"):
            sources.append({"path": path, "line": line, "name": name if type(name) is str else ""})

    for layer in _layers(target):
        if isinstance(layer, types.ModuleType):
            add(vars(layer).get("__file__"), 1, "")
        elif type(layer) is types.FunctionType:
            add(layer.__code__.co_filename, layer.__code__.co_firstlineno, layer.__name__)
        elif layer is not None:
            kind = layer if inspect.isclass(layer) else type(layer)
            module = sys.modules.get(str(_probe(kind, "__module__")))
            add(_probe(module, "__file__"), None, kind.__qualname__)
            # A class may claim its public module; its methods know the true file.
            methods = (m for m in vars(kind).values() if type(m) is types.FunctionType)
            for path in dict.fromkeys(method.__code__.co_filename for method in methods):
                add(path, None, kind.__qualname__)
    return sources
