"""List the docstrings of a module, a class or any other object."""

from __future__ import annotations

import functools
import inspect
import os
import pkgutil
import types
from collections.abc import Iterator
from typing import Any

from ..protocol import DocstringAnswer, MembersAnswer
from .docstrings import description, module_name, probe


def list_members(path: str, target: Any, described: DocstringAnswer) -> MembersAnswer:
    """`described` is the target's own description. Submodules are named, not imported."""
    members = _members(path, target, described["module"], {id(target)})
    folders = vars(target).get("__path__", []) if isinstance(target, types.ModuleType) else []
    return {
        "status": "members",
        "objects": {path: described, **dict(members)},
        "modules": [f"{target.__name__}.{name}" for name in _submodules(list(folders))],
    }


def _submodules(folders: list[str]) -> list[str]:
    names = {module.name for module in pkgutil.iter_modules(folders)}
    for folder in filter(os.path.isdir, folders):  # pkgutil passes over namespace packages
        for name in set(os.listdir(folder)) - names:
            below = (file for _, _, files in os.walk(os.path.join(folder, name)) for file in files)
            if name.isidentifier() and any(file.endswith(".py") for file in below):
                names.add(name)
    return sorted(name for name in names if name.isidentifier() and name != "__main__")


def _members(
    path: str, holder: Any, module: str, seen: set[int]
) -> Iterator[tuple[str, DocstringAnswer]]:
    is_module = isinstance(holder, types.ModuleType)
    if not is_module and not inspect.isclass(holder):
        return
    exported = vars(holder).get("__all__", ()) if is_module else ()
    for name, member in list(vars(holder).items()):
        if isinstance(member, functools.singledispatchmethod):
            member = member.func
        if id(member) in seen or isinstance(member, types.ModuleType) or not _has_own_text(member):
            continue
        home = module_name(member)
        # What a module merely imports is listed where it is defined.
        foreign = home not in (None, module) and (is_module or inspect.isclass(member))
        if foreign and name not in exported:
            continue
        seen.add(id(member))
        if isinstance(probe(member, "__doc__"), str):
            yield f"{path}.{name}", description(member, module)
        yield from _members(f"{path}.{name}", member, home or module, seen)


def _has_own_text(member: Any) -> bool:
    """An instance shows its class's docstring, which is listed with the class."""
    if isinstance(member, type):
        return True
    text = probe(member, "__doc__")
    return isinstance(text, str) and text != type(member).__doc__
