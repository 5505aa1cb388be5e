"""Watch what an example prints, in the two ways in which other tools do."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Iterable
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


def reporting_print(script: str, report: Callable[[int, str], None]) -> Callable[..., None]:
    """A `print` that also reports each call with its line, since `#>` comments follow the call."""

    def print(*values: object, **options: Any) -> None:
        frame = sys._getframe(1)
        builtins.print(*values, **options)
        if frame.f_code.co_filename == script:
            separator = options.get("sep")
            report(frame.f_lineno, (" " if separator is None else separator).join(map(str, values)))

    return print
