"""Report two things that raise no audit event: looking at a file, and reading a variable."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

EVERY_VARIABLE = "="  # the one character that no name can hold


class _TappedStat:
    """An object and not a function, which would become a method if stored on a class."""

    def __init__(self, report: Callable[[Any], None]) -> None:
        self._stat, self._report = os.stat, report
        self.__name__ = "stat"

    def __call__(self, path: Any, **options: Any) -> os.stat_result:
        self._report(path)
        return self._stat(path, **options)


def tap_stat(report: Callable[[Any], None]) -> None:
    tapped: Any = _TappedStat(report)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if os.stat in supported:
            supported.add(tapped)
    os.stat = tapped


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
