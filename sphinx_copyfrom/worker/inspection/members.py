"""List the docstrings of a module, a class or any other object."""

from __future__ import annotations

import functools
import inspect
import os
import pkgutil
import sys
import types
from collections.abc import Iterator
from typing import Any

from ..protocol import DocstringAnswer, MembersAnswer
from .docstrings import definitions_of, description, layers_of, module_name, probe

_METHODS = (types.FunctionType, property, functools.cached_property)


def list_members(
    path: str,
    target: Any,
    described: DocstringAnswer,
    inherited: bool = False,
    overrides: bool = False,
) -> MembersAnswer:
    """`described` is the target's own description. Submodules are named, not imported."""
    names = vars(target) if isinstance(target, types.ModuleType) else {}
    members = _members(path, target, described["module"], {id(target)}, inherited, overrides)
    exported = names.get("__all__")
    return MembersAnswer(
        status="members",
        objects={path: described, **dict(members), **dict(_test_table(path, names))},
        modules=[
            f"{names['__name__']}.{name}" for name in submodules(list(names.get("__path__", [])))
        ],
        exported=list(map(str, exported)) if isinstance(exported, (list, tuple)) else None,
    )


def _test_table(path: str, names: dict[str, Any]) -> Iterator[tuple[str, DocstringAnswer]]:
    """doctest also takes the texts and objects in a module's `__test__`."""
    table = names.get("__test__")
    for key, item in table.items() if isinstance(table, dict) else ():
        found = description(
            sys.modules.get(names["__name__"]) if isinstance(item, str) else item, path
        )
        if isinstance(item, str):
            found["text"] = inspect.cleandoc(item)
        yield f"{path}.__test__.{key}", found


def submodules(folders: list[str]) -> list[str]:
    names = {module.name for module in pkgutil.iter_modules(folders)}
    for folder in filter(os.path.isdir, folders):  # pkgutil passes over namespace packages
        for name in set(os.listdir(folder)) - names:
            below = (file for _, _, files in os.walk(os.path.join(folder, name)) for file in files)
            if name.isidentifier() and any(file.endswith(".py") for file in below):
                names.add(name)
    return sorted(name for name in names if name.isidentifier() and name != "__main__")


def _members(
    path: str, holder: Any, module: str, seen: set[int], inherited: bool, overrides: bool
) -> Iterator[tuple[str, DocstringAnswer]]:
    is_module = isinstance(holder, types.ModuleType)
    if not is_module and not inspect.isclass(holder):
        return
    exported = vars(holder).get("__all__", ()) if is_module else ()
    owners = holder.__mro__[-2::-1] if inherited and not is_module else [holder]
    if overrides and not is_module and "__init__" not in vars(holder):
        yield from _from_a_base(path, holder, "__init__", module)
    for name, member in {n: m for owner in owners for n, m in vars(owner).copy().items()}.items():
        member = _unwrapped(member)
        if id(member) in seen or isinstance(member, types.ModuleType):
            continue
        for role in ("fset", "fdel") if isinstance(member, property) else ():
            if _has_own_text(accessor := getattr(member, role)) and id(accessor) not in seen:
                yield f"{path}.{name}.{role}", description(accessor, module)
        if not _has_own_text(member):
            if overrides and not is_module and isinstance(member, _METHODS):
                yield from _from_a_base(path, holder, name, module)
            continue
        home = module_name(member) or module
        if home != module and (is_module or inspect.isclass(member)):
            # What a module merely imports is listed where it is defined, unless it exports that.
            is_own_package = home.lstrip("_").startswith(module.partition(".")[0])
            if is_in(home, member) and not (is_own_package and name in exported):
                continue
            if not is_own_package and inspect.isroutine(member) and not inspect.isfunction(member):
                continue  # such as a bound method of another package's object
        seen.add(id(member))
        if isinstance(probe(member, "__doc__"), str):
            found = description(member, module)
            if is_module and not is_in(home, member):  # a decorator of another module made it
                found["module"] = module
                found["definitions"] += definitions_of(holder)
                if not callable(member) and len(layers_of(member)) == 1:
                    found["definitions"] = []  # its class's file does not hold this docstring
            yield f"{path}.{name}", found
        yield from _members(f"{path}.{name}", member, home, seen, inherited, overrides)


def _unwrapped(member: Any) -> Any:
    if isinstance(member, functools.singledispatchmethod):
        member = member.func
    # Before Python 3.10, these two do not show their function's docstring.
    is_wrapper = isinstance(member, (classmethod, staticmethod)) and not _has_own_text(member)
    return member.__func__ if is_wrapper else member


def _from_a_base(
    path: str, kind: type, name: str, module: str
) -> Iterator[tuple[str, DocstringAnswer]]:
    for base in kind.__mro__[1:-1]:
        if _has_own_text(member := _unwrapped(vars(base).get(name))):
            yield f"{path}.{name}", description(member, module)
            return


def is_in(module: str, member: Any) -> bool:
    return any(item is member for item in list(vars(sys.modules.get(module, sys)).values()))


def _has_own_text(member: Any) -> bool:
    """An instance shows its class's docstring, which is listed with the class."""
    if isinstance(member, type):
        return True
    text = probe(member, "__doc__")
    return isinstance(text, str) and text != type(member).__doc__
