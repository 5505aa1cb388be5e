"""What a subclass may have that its base lacks."""

from __future__ import annotations

import glob
import inspect
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from .docstrings import layers_of, probe
from .later import instances_may_have


def subclasses_may_have(kind: type, name: str) -> bool:
    """Whether an object that is only declared to be a `kind` may have the name."""
    if inspect.isabstract(kind) or vars(kind).get("_is_protocol"):
        return True
    family = [kind, *subclasses_of(kind)]
    if any(hasattr(own, name) or instances_may_have(own, name) for own in family[1:]):
        return True
    bases = "|".join(re.escape(own.__name__) for own in family)
    derives = re.compile(rf"\bclass \w+\([^)]*\b({bases})\b")
    texts = _not_imported(str(kind.__module__).partition(".")[0])
    return any(name in text and derives.search(text) for text in texts)


def overriders(kind: type, name: str) -> Iterator[type]:
    return (own for own in subclasses_of(kind) if name in vars(own))


def subclasses_of(kind: type) -> Iterator[type]:
    direct: list[type] = type.__subclasses__(kind)  # also if `kind` is a metaclass
    for own in direct:
        yield own
        yield from subclasses_of(own)


@cache
def _not_imported(package: str) -> list[str]:
    """The source of each module of the package that has not been imported."""
    loaded = {probe(module, "__file__") for module in list(sys.modules.values())}
    texts = []
    for folder in probe(sys.modules.get(package), "__path__") or ():
        for path in glob.glob(os.path.join(glob.escape(folder), "**", "*.py"), recursive=True):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                texts += [file.read()] if path not in loaded else []
    return texts


def hooks_may_add(kind: type, name: str) -> bool:
    """Whether a metaclass or an `__init_subclass__` may give a new subclass this name."""
    hooks = [vars(base).get("__init_subclass__") for base in kind.__mro__]
    metaclasses = [own for own in inspect.getmro(type(kind)) if own.__module__ != "abc"]
    hooks += [member for own in metaclasses for member in vars(own).values()]
    codes = [f.__code__ for hook in hooks if inspect.isfunction(f := layers_of(hook)[0])]
    for code in codes:
        names = {*code.co_names, *(c for c in code.co_consts if isinstance(c, str))}
        if name == "__init__":  # nearly every hook calls that of its own base
            names -= {name} if code.co_name == name else set()
            names |= {name} if names & {"dataclass", "define", "attrs"} else set()
        if names & {name, "setattr"} or code.co_name == "__getattr__":
            return True
    return False
