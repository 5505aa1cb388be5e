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

from .docstrings import description, probe, sources_of
from .errors import describe_error
from .signatures import live_object, may_exist_on_instances
from .spelling import closest
from .survey import survey

_ABSENT = object()
_PROPERTIES = (property, functools.cached_property)


def describe(path: str, question: str) -> dict[str, Any]:
    """Imports nothing: a submodule that the walk needs is named, for a job of its own.

    The question is "object", "members" for all that the object holds too, or "module" for the
    members of the module of that name, which a function may hide. For "signature", symbols to
    look up may follow the path, after spaces.
    """
    try:
        if question != "module":
            return _walk(path, question)
        if path not in sys.modules:
            return {"status": "needs", "module": path}
        return survey(path, sys.modules[path], description(sys.modules[path], path))
    except BaseException as error:  # a lazy attribute can raise anything
        return {"status": "error", "error": describe_error(error)}


def _walk(path: str, question: str) -> dict[str, Any]:
    path, *symbols = path.split()
    parts = path.split(".")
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
                "sources": sources_of(parent),
                "on_instances": question == "signature" and may_exist_on_instances(parent, name),
                "dynamic": inspect.isclass(parent) and hasattr(parent, "__getattr__"),
            }
        if isinstance(found, types.ModuleType):
            module = found.__name__
    if question == "signature":
        return live_object(found, parent, parts[-1], symbols, parts[0])
    described = description(_docstring_owner(found, parent, parts[-1]), module)
    return (
        {"status": "found", **described} if question == "object" else survey(path, found, described)
    )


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


def _docstring_owner(target: Any, parent: Any, name: str) -> Any:
    """The object itself, or the ancestor whose docstring it inherits."""
    if inspect.isclass(target):
        line: list[Any] = [base for base in target.__mro__ if base is not object]
    else:
        bases = (parent if inspect.isclass(parent) else type(parent)).__mro__
        line = [target, *(_attribute(base, name) for base in bases if name in vars(base))]
    return next((item for item in line if probe(item, "__doc__") is not None), target)
