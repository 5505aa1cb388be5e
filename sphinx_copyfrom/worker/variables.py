"""What a comparison of two libraries needs of a run: equal chances, and the values left behind."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_MOST_CHARACTERS = 100_000
_MOST_VALUES = 500
_DEPTH = 3


def seed() -> None:
    import random

    random.seed(0)
    with suppress(ImportError):
        __import__("numpy.random").random.seed(0)


def places(scratch: str, package: str) -> dict[str, str]:
    """Paths that differ between two runs whatever the library does, each with a name."""
    found = {scratch: "<folder>", sys.executable: "<python>"}
    for entry in getattr(sys.modules.get(package), "__path__", ()):
        found[os.path.dirname(entry) + os.sep] = "<library>/"
    return found


def left(namespace: dict[str, Any], given: dict[str, Any]) -> Iterator[tuple[str, str]]:
    own = {n: v for n, v in namespace.items() if n not in given or given[n] is not v}
    waiting = [(name, value, _DEPTH) for name, value in own.items() if name[:1] != "_"]
    for number, (name, value, depth) in enumerate(waiting):
        if number == _MOST_VALUES:
            return
        if inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value):
            continue
        try:
            text = repr(value)
            if depth and " object at 0x" in text:  # which says nothing of its state
                waiting += [(name + step, part, depth - 1) for step, part in _parts(value)]
        except Exception as error:
            text = f"<repr raised {type(error).__name__}>"
        yield name, text[:_MOST_CHARACTERS]


def _parts(value: Any) -> list[tuple[str, Any]]:
    if type(value) in (list, tuple):
        return [(f"[{index}]", item) for index, item in enumerate(value[:_MOST_VALUES])]
    if type(value) is dict:
        return [(f"[{key!r}]", item) for key, item in list(value.items())[:_MOST_VALUES]]
    slots = [name for name in getattr(type(value), "__slots__", ()) if hasattr(value, name)]
    state = {**getattr(value, "__dict__", {}), **{name: getattr(value, name) for name in slots}}
    return [(f".{name}", part) for name, part in state.items() if name[:1] != "_"]
