"""Wrap what raises no audit event: `os.stat` and the like, and reads of `os.environ`."""

from __future__ import annotations

import os
import pkgutil
import sys
from collections.abc import Callable, Collection, Iterator
from types import BuiltinFunctionType, ModuleType
from typing import Any

EVERY_VARIABLE = "="  # the one character that no name can hold


class _ReportingWrapper:
    """A callable object, because a function would become a method when stored on a class."""

    def __init__(self, module: ModuleType, name: str, report: Callable[[Any], None]) -> None:
        self.__name__, self.__wrapped__, self._report = name, getattr(module, name), report
        self._module = module.__name__

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        self._report(path)
        return self.__wrapped__(path, *arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"{self._module}:{self.__name__}",)


STAT_CALLS = (
    "stat",
    "lstat",
    "access",
    "readlink",
    "exists",
    "lexists",
    "isdir",
    "isfile",
    "islink",
)


def wrap_stat_calls(report: Callable[[Any], None], names: Collection[str] = STAT_CALLS) -> None:
    supports = [value for name, value in vars(os).items() if name.startswith("supports_")]
    # Before Python 3.11, pathlib holds on to the functions that it found when it was imported.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name in names:
        if not hasattr(os, name):
            if isinstance(getattr(os.path, name), BuiltinFunctionType):  # else it calls `os.stat`
                setattr(os.path, name, _ReportingWrapper(os.path, name, report))
            continue
        wrapper = _ReportingWrapper(os, name, report)
        for functions in supports:
            if isinstance(functions, set) and wrapper.__wrapped__ in functions:
                functions.add(wrapper)
        if getattr(accessor, name, None) is wrapper.__wrapped__:
            setattr(accessor, name, wrapper)
        setattr(os, name, wrapper)


def wrap_environ(report: Callable[[str], None]) -> None:
    """Report reads. Copying `os.environ` is reported once, as `EVERY_VARIABLE`."""
    kind: Any = type(os.environ)
    get, iterate = kind.__getitem__, kind.__iter__
    pending: list[Any] = []  # the names that a copy in progress will ask for, last first

    def reporting_get(self: Any, name: Any) -> Any:
        if pending[-1:] == [name]:
            del pending[-1:]
        elif isinstance(name, (str, bytes)):
            pending.clear()
            report(os.fsdecode(name))
        return get(self, name)

    def reporting_iterate(self: Any) -> Iterator[Any]:
        names = list(iterate(self))
        pending[:] = reversed(names)
        report(EVERY_VARIABLE)
        return iter(names)

    kind.__getitem__, kind.__iter__ = reporting_get, reporting_iterate
