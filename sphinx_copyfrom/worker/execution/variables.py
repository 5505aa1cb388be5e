"""What a comparison of two libraries needs of a run: equal chances, and the values left behind."""

from __future__ import annotations

import inspect
import os
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_MAX_CHARACTERS = 100_000
_MAX_VALUES = 500
_DEPTH = 3


def seed() -> None:
    import random

    random.seed(0)
    with suppress(ImportError):
        __import__("numpy.random").random.seed(0)


def keep_echoes() -> dict[str, Any]:
    """The values that the prompt shows only by their address."""
    echoed: dict[str, Any] = {}
    show = sys.displayhook

    def echo(value: Any) -> None:
        show(value)
        if inspect.getattr_static(type(value), "__repr__") is vars(object)["__repr__"]:
            echoed[f"(echo {len(echoed) + 1})"] = value

    sys.displayhook = echo
    return echoed


def varying_paths(scratch: str, package: str) -> dict[str, str]:
    """Paths that differ between two runs whatever the library does, each with a name."""
    homes = getattr(sys.modules.get(package), "__path__", None)
    homes = homes or filter(None, [getattr(sys.modules.get(package), "__file__", None)])
    found = {scratch: "<folder>", sys.executable: "<python>"}
    found.update({os.path.dirname(home) + os.sep: "<library>/" for home in homes})
    return {**found, sys.prefix: "<prefix>"} if sys.prefix != sys.base_prefix else found


def left_behind(namespace: dict[str, Any], given: dict[str, Any]) -> Iterator[tuple[str, str]]:
    own = {n: v for n, v in namespace.items() if n not in given or given[n] is not v}
    waiting = [(name, value, _DEPTH) for name, value in own.items() if name[:1] != "_"]
    for number, (name, value, depth) in enumerate(waiting):
        if number == _MAX_VALUES:
            return
        if inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value):
            continue
        try:
            text = repr(value)
        except Exception as error:
            text = f"<repr raised {type(error).__name__}>"
        yield name, text[:_MAX_CHARACTERS]
        with suppress(Exception):
            if depth and " object at 0x" in text:  # which says nothing of its state
                waiting += [(name + step, part, depth - 1) for step, part in _parts(value)]
            elif "..." in text and hasattr(value, "__array__"):
                yield f"{name}, summed", _sums(value.__array__())
            elif len(text) > _MAX_CHARACTERS:
                yield f"{name}, at its end", text[-_MAX_CHARACTERS:].partition(" ")[2]


def _sums(array: Any) -> str:
    """For an array whose `repr` leaves most of it out. No sum cancels, so rounding stays small."""
    flat = array.ravel().astype("float64")
    ramp = sys.modules["numpy"].linspace(1, 2, flat.size)
    sums = [(part.clip(min=0) * ramp).sum() for part in (flat, -flat)]
    return f"{array.dtype}: {float(sums[0])!r} above zero, {float(sums[1])!r} below"


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    if type(value) in (list, tuple):
        yield from ((f"[{index}]", item) for index, item in enumerate(value[:_MAX_VALUES]))
    elif type(value) is dict:
        yield from ((f"[{key!r}]", item) for key, item in list(value.items())[:_MAX_VALUES])
    else:
        held = (property, types.MemberDescriptorType)
        names = [n for n in dir(type(value)) if isinstance(getattr(type(value), n, None), held)]
        for name in (n for n in [*getattr(value, "__dict__", ()), *names] if n[:1] != "_"):
            with suppress(Exception):
                yield f".{name}", getattr(value, name)
