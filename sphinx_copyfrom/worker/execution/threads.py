"""An exception that ends a thread fails the example, although Python only prints it."""

from __future__ import annotations

import threading
from time import monotonic

_WAIT_SECONDS = 2


class ThreadErrors:
    def __init__(self, script: str) -> None:
        self._script = script
        self._errors: list[BaseException] = []
        threading.excepthook = self._note

    def _note(self, arguments: threading.ExceptHookArgs) -> None:
        if arguments.exc_value is not None and not isinstance(arguments.exc_value, SystemExit):
            self._errors.append(arguments.exc_value)

    def take(self) -> BaseException | None:
        """The first error since the last call."""
        errors, self._errors = self._errors, []
        return errors[0] if errors else None

    def wait(self) -> None:
        """A script waits for its threads as it ends. Some never end, so this waits only briefly."""
        deadline = monotonic() + _WAIT_SECONDS
        for thread in filter(self._runs_the_example, threading.enumerate()):
            thread.join(max(deadline - monotonic(), 0))

    def _runs_the_example(self, thread: threading.Thread) -> bool:
        functions = (getattr(thread, name, None) for name in ("run", "_target", "function"))
        files = (getattr(getattr(f, "__code__", None), "co_filename", "") for f in functions)
        return (
            not thread.daemon and thread is not threading.current_thread() and self._script in files
        )
