"""Notice the warnings that Python shows for an example's own lines."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_ABOUT_THE_FUTURE = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)


def watch_warnings(script: str, report: Callable[[int, str], None]) -> None:
    """`report` gets the script's line and the text. Filters apply first, as for a reader."""
    show = warnings.showwarning

    def note(
        message: Any, category: Any, filename: str, line: int, *rest: Any, **more: Any
    ) -> None:
        if filename == script and not issubclass(category, _ABOUT_THE_FUTURE):
            report(line, f"{category.__name__}: {message}")
        show(message, category, filename, line, *rest, **more)

    warnings.showwarning = note  # type: ignore[assignment]


@contextmanager
def with_warnings(treatment: str) -> Iterator[None]:
    """The flags IGNORE_WARNINGS and SHOW_WARNINGS. The second prints them after the output."""
    if not treatment:
        yield
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for warning in caught if treatment == "show" else ():
        print(f"{warning.category.__name__}: {warning.message}")
