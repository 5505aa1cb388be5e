"""Watch what an example prints and echoes, in the ways in which other tools do."""

from __future__ import annotations

import ast
import builtins
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TextIO

from ..processes.folder import KEPT_OUTPUT_BYTES


class StdoutCopy:
    """Stands in for `sys.stdout`. doctest sees only what passes through that object."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._written: list[str] = []

    def write(self, text: str) -> int:
        self._written.append(text)
        return self._stream.write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def take(self) -> str:
        text, self._written = "".join(self._written), []
        return text[:KEPT_OUTPUT_BYTES]


class Echoes:
    """Stands in for `sys.displayhook`, to tell the values that a prompt shows from prints."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, value: object) -> None:
        if value is None:
            return
        stream = sys.stdout
        sys.stdout = copy = StdoutCopy(stream)
        try:
            sys.__displayhook__(value)
        finally:
            sys.stdout = stream
        self._last = (self._last + copy.take())[-KEPT_OUTPUT_BYTES:]

    def take(self) -> str:
        text, self._last = self._last, ""
        return text


def reporting_print(script: str, report: Callable[[int, str, bool], None]) -> Callable[..., None]:
    """A `print` that also reports each call with its line, since `#>` comments follow the call."""

    def print(*values: object, **options: Any) -> None:
        frame = sys._getframe(1)
        builtins.print(*values, **options)
        if frame.f_code.co_filename == script:
            separator = options.get("sep")
            text = (" " if separator is None else separator).join(map(_steady_text, values))
            report(frame.f_lineno, text, len(values) == 1 and not _looks_like_code(values[0], text))

    return print


def _looks_like_code(value: object, text: str) -> bool:
    if isinstance(value, str):
        return False
    if "\n" in text:  # such as a table, or an object's own `__str__`
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True


def _steady_text(value: object) -> str:
    """A set is sorted, as pytest-examples does."""
    if isinstance(value, set) and value:
        with suppress(TypeError):
            return f"{{{', '.join(map(repr, sorted(value)))}}}"
    return str(value)
