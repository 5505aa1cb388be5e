"""Report two things that raise no audit event: looking at a file, and reading a variable."""

from __future__ import annotations

import os
import pkgutil
from collections.abc import Callable, Iterator
from typing import Any

EVERY_VARIABLE = "="  # the one character that no name can hold


class _Tapped:
    """An object and not a function, which would become a method if stored on a class."""

    def __init__(self, name: str, report: Callable[[Any], None]) -> None:
        self.__name__, self.__wrapped__, self._report = name, getattr(os, name), report

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        self._report(path)
        return self.__wrapped__(path, *arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"os:{self.__name__}",)


def tap_looking(report: Callable[[Any], None]) -> None:
    supports = [value for name, value in vars(os).items() if name.startswith("supports_")]
    for name in ("stat", "access", "readlink"):
        tapped = _Tapped(name, report)
        for functions in supports:
            if isinstance(functions, set) and tapped.__wrapped__ in functions:
                functions.add(tapped)
        setattr(os, name, tapped)


def tap_environment(report: Callable[[str], None]) -> None:
    """Going through all variables is reported as `EVERY_VARIABLE`, not as reading each."""
    kind: Any = type(os.environ)
    get, iterate = kind.__getitem__, kind.__iter__
    coming: list[Any] = []  # the names that a copy in progress will ask for, last first

    def tapped_get(self: Any, name: Any) -> Any:
        if coming[-1:] == [name]:
            del coming[-1:]
        elif isinstance(name, (str, bytes)):
            coming.clear()
            report(os.fsdecode(name))
        return get(self, name)

    def tapped_iterate(self: Any) -> Iterator[Any]:
        names = list(iterate(self))
        coming[:] = reversed(names)
        report(EVERY_VARIABLE)
        return iter(names)

    kind.__getitem__, kind.__iter__ = tapped_get, tapped_iterate
