"""Take back what a job changed in the stand-in home, so that no other example depends on it.

Jobs share one stand-in, since a library may remember its path when it is imported. A job holds a
lock from its first change until it ends. Whoever takes the lock next restores what was saved, so
this also works after a crash.
"""

from __future__ import annotations

import os
import shutil
import sys
import time
from contextlib import suppress

from .paths import is_within

_PATIENCE_SECONDS = 10  # the wait counts towards the job's time limit


class Changes:
    def __init__(self, scratch: str) -> None:
        self._scratch, self._folder = scratch, os.path.join(scratch, "undo")
        self._lock = -1
        self._own: list[str] = []
        self._is_impatient = False

    def start(self) -> None:
        """Call this before the job forks, so that its children share its lock."""
        if sys.platform != "win32":  # there, only one job at a time uses a stand-in
            self._lock = os.open(self._scratch, os.O_RDONLY)
        if os.path.exists(self._folder):
            self._restore_within(0)

    @property
    def has_any(self) -> bool:
        return bool(self._own)

    def wait_for(self, path: str) -> None:
        """Until no change of another job shows at this path."""
        with suppress(OSError):
            if not self._own and is_within(path, (changed for _, changed in self._saved())):
                self._restore_within(_PATIENCE_SECONDS)

    def save(self, path: str) -> None:
        if is_within(path, self._own) or not (self._own or self._take(_PATIENCE_SECONDS)):
            return
        self._own.append(path)
        with suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            copy = os.path.join(self._folder, f"{time.monotonic_ns():020}-{len(self._own):09}")
            if os.path.isdir(path) and not os.path.islink(path):
                shutil.copytree(path, copy, symlinks=True)
            elif os.path.lexists(path):
                shutil.copy2(path, copy, follow_symlinks=False)
            with open(f"{copy}.path", "wb") as file:
                file.write(os.fsencode(path))

    def restore(self) -> None:
        with suppress(OSError):
            for copy, path in reversed(self._saved()):
                shutil.rmtree(path, ignore_errors=True)
                with suppress(OSError):
                    os.unlink(path)
                with suppress(OSError):
                    os.rename(copy, path)
            shutil.rmtree(self._folder)

    def _saved(self) -> list[tuple[str, str]]:
        """Each copy and the path that it was made of, oldest first. A new path has no copy."""
        saved = []
        for name in sorted(name for name in os.listdir(self._folder) if name.endswith(".path")):
            with open(note := os.path.join(self._folder, name), "rb") as file:
                saved.append((note.removesuffix(".path"), os.fsdecode(file.read())))
        return [(copy, path) for copy, path in saved if path]

    def _restore_within(self, seconds: float) -> None:
        if self._take(seconds) and sys.platform != "win32":
            import fcntl

            fcntl.flock(self._lock, fcntl.LOCK_UN)

    def _take(self, seconds: float) -> bool:
        deadline = time.monotonic() + (0 if self._is_impatient else seconds)
        while sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() >= deadline:
                self._is_impatient |= seconds > 0
                return False
            time.sleep(0.01)
        self.restore()
        return True
