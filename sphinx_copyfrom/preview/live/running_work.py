"""Notice when a save does away with an example that is still running, and that may hang."""

import threading

from ...engine.tasks import Task
from ...sources.document import Reference
from .channel import Channel
from .messages import PagesRead, ReadPage, Superseded, badge_class


class RunningWork:
    def __init__(self, channel: Channel) -> None:
        self._channel, self._lock = channel, threading.Lock()
        self._saved: dict[str, ReadPage] = {}  # the newest version of each page, by address
        self._present: set[str] | None = None
        self._unfinished: dict[Task, tuple[str, ReadPage]] = {}

    def on_message(self, message: object) -> None:
        """Runs in the reader thread."""
        if isinstance(message, PagesRead):
            with self._lock:
                self._saved |= message.pages
                self._present = message.present
                self._report()

    def begin(self, tasks: dict[Task, tuple[str, ReadPage]]) -> None:
        with self._lock:
            self._unfinished = tasks
            self._report()

    def finish(self, task: Task) -> None:
        with self._lock:
            self._unfinished.pop(task, None)

    def _report(self) -> None:
        if not all(self._is_wanted(task, *place) for task, place in self._unfinished.items()):
            self._channel.send(Superseded())

    def _is_wanted(self, task: Task, address: str, page: ReadPage) -> bool:
        saved = self._saved.get(address, page)
        if self._present is not None and address not in self._present:
            return False
        if isinstance(task.part, Reference):
            return badge_class(task.part) in map(badge_class, saved.document.references)
        return saved is page  # any line of a page may bear on its own code
