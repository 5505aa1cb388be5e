"""Members that a page rightly lists under an object, though the object does not hold them."""

from __future__ import annotations

import functools
import glob
import inspect
import os
import re
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .annotations import signature_of
from .docstrings import layers_of, probe
from .later import module_may_get
from .setting import may_set
from .signatures import may_exist_on_instances


def may_be_member(parent: Any, name: str) -> bool:
    if isinstance(parent, types.ModuleType):
        return module_may_get(parent, name)
    if may_exist_on_instances(parent, name):
        return True
    if not inspect.isclass(parent):
        return False
    reached = _reached_classes(parent)
    return any(hasattr(kind, name) for kind in reached) or _is_added_by_keyword(parent, name)


def _reached_classes(kind: type) -> Iterator[type]:
    """The library's classes that `thing[key]`, a property or a descriptor may give."""
    package = kind.__module__.partition(".")[0]
    for base in kind.__mro__:
        for name, member in vars(base).items():
            found = _given_by(kind, name, member)
            yield from (own for own in found if str(own.__module__).partition(".")[0] == package)


def _given_by(kind: type, name: str, member: Any) -> list[type]:
    if isinstance(member, property):
        return _classes_named_in(member.fget, kind)
    if isinstance(member, functools.cached_property):
        return _classes_named_in(member.func, kind)
    if name in ("__getitem__", "__getattr__", "__get__"):
        return _classes_named_in(member, kind)
    if inspect.isclass(member):  # a field may name the descriptor that takes its place in a model
        return _classes_named_in(probe(member, "__get__"), member)
    if callable(member) or not hasattr(type(member), "__get__"):
        return []
    held = (probe(member, "__dict__") or {}).values()  # as in `text = Accessor(TextMethods)`
    return [*filter(inspect.isclass, held), *_classes_named_in(type(member).__get__, type(member))]


def _classes_named_in(method: Any, kind: type) -> list[type]:
    """In the method, and in the other methods of its class that it calls."""
    names = probe(probe(layers_of(method)[0], "__code__"), "co_names") or ()
    helpers = (inspect.getattr_static(kind, name, None) for name in names)
    functions = (layers_of(own)[0] for own in (method, *helpers))
    found: list[Any] = []
    for function in filter(inspect.isfunction, functions):
        words = list(function.__code__.co_names)
        with suppress(Exception):
            words += re.findall(r"\w+", str(signature_of(function).return_annotation))
        found += map(function.__globals__.get, words)
    return list(filter(inspect.isclass, found))


def _is_added_by_keyword(kind: type, name: str) -> bool:
    """As when a plugin in a module beside the class calls `thing.extend(name=function)`."""
    methods = filter(inspect.isfunction, (layers_of(member)[0] for member in vars(kind).values()))
    file = probe(sys.modules.get(kind.__module__), "__file__")
    if not isinstance(file, str) or not any(
        method.__code__.co_flags & inspect.CO_VARKEYWORDS and may_set(method, name)
        for method in methods
    ):
        return False
    keyword = re.compile(rf"[(,]\s*{re.escape(name)}=".encode())
    for path in glob.glob(os.path.join(glob.escape(os.path.dirname(file)), "*.py")):
        with suppress(OSError), open(path, "rb") as source:
            if keyword.search(source.read()):
                return True
    return False
