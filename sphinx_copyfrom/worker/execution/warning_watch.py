"""Notice the warnings that an example's own lines cause."""

from __future__ import annotations

import inspect
import re
import sys
import types
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..inspection.deprecation import ABOUT_THE_FUTURE

# Python's own filters, which hide these from a reader unless `__main__` is to blame.
_HIDDEN = (DeprecationWarning, PendingDeprecationWarning)
# Compiled now, so that each fork finds it in the cache of `re`.
_NO_WINDOW = re.compile(r"\w+Agg is non-interactive|Matplotlib is currently using agg", re.I)
Report = Callable[[int, str, "list[str] | None"], None]


def watch_warnings(script: str, package: str, report: Report) -> Callable[[], None]:
    """`report` gets the script's line, the text, and for a deprecation the names that it is about.

    Filters apply first, as for a reader. Of the hidden ones, only deprecations are reported.
    The function that this returns ends the watch.
    """
    show, unhidden = warnings.showwarning, []
    filters: Any = warnings.filters
    for at, (action, *rest) in enumerate(filters):
        if action == "ignore" and rest in ([None, hidden, None, 0] for hidden in _HIDDEN):
            filters[at] = ("always", *rest)
            unhidden.append(filters[at])
    # We chose that backend. This call also makes Python notice the change above.
    warnings.filterwarnings("ignore", _NO_WINDOW.pattern)

    def note(
        message: Any, category: Any, filename: str, line: int, *rest: Any, **more: Any
    ) -> None:
        if not issubclass(category, ABOUT_THE_FUTURE):
            if filename == script:
                report(line, f"{category.__name__}: {message}", None)
        elif called := _called(sys._getframe(1), script, package, filename):
            report(called[0], str(message), called[1])
        is_for_main = filename == script and issubclass(category, DeprecationWarning)
        if not (unhidden and issubclass(category, _HIDDEN)) or (is_for_main and _is_main(script)):
            show(message, category, filename, line, *rest, **more)

    def stop() -> None:
        for at, own in enumerate(warnings.filters):
            if any(own is changed for changed in unhidden):
                filters[at] = ("ignore", *own[1:])
        if vars(warnings)["showwarning"] is note:
            warnings.showwarning = show

    warnings.showwarning = note  # type: ignore[assignment]
    return stop


def _frames(frame: types.FrameType | None) -> Iterator[types.FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is_main(script: str) -> bool:
    own = (frame for frame in _frames(sys._getframe()) if frame.f_code.co_filename == script)
    return any(frame.f_globals.get("__name__") == "__main__" for frame in own)


def _called(
    start: types.FrameType, script: str, package: str, blamed: str
) -> tuple[int, list[str]] | None:
    """The script's line, and the names of the library's objects that it called.

    None if the warning is another library's, or about something that the library itself did.
    """
    below = []
    for frame in _frames(start):
        if frame.f_code.co_filename == script:
            break
        below.append(frame)
    else:
        return None
    # An import's own frames, and those of `warnings`, stand between.
    inner = [
        own
        for own in below
        if own.f_globals.get("__name__") not in ("warnings", "_py_warnings")
        or "arg" in own.f_locals
    ]
    inner = [own for own in inner if not own.f_code.co_filename.startswith("<frozen importlib")]
    if blamed != script and not (len(inner) == 1 and inner[0].f_code.co_filename == blamed):
        return None
    names = [name for own in reversed(inner) for name in _names_in(own, package)]
    return (frame.f_lineno, names) if names else None


def _names_in(frame: types.FrameType, package: str) -> list[str]:
    def is_ours(module: Any) -> bool:
        return str(module).partition(".")[0].lstrip("_") == package.lstrip("_")

    code, values = frame.f_code, frame.f_locals
    # A decorator's wrapper holds the function or the class that it stands for.
    held = (values.get(name) for name in code.co_freevars)
    names = [
        v.__name__
        for v in held
        if (inspect.isfunction(v) or inspect.isclass(v)) and is_ours(v.__module__)
    ]
    if names or not is_ours(module := frame.f_globals.get("__name__")):
        return names
    first = values.get(code.co_varnames[0]) if code.co_argcount else None
    if code.co_name in ("__init__", "__new__"):
        return [(first if inspect.isclass(first) else type(first)).__name__]
    if code.co_name == "__getattr__" and code.co_argcount:
        return [str(values.get(code.co_varnames[code.co_argcount - 1]))]
    return [str(module) if code.co_name == "<module>" else code.co_name]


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
