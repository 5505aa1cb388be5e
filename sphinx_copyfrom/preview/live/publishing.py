"""Move Sphinx's output to the folder that is served, so that no request sees half a file."""

import filecmp
import json
import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...core.files import write_atomically
from ...worker.processes.file_times import change_time_ns

# Some themes overwrite this at the end of a build, so its early version may be the wrong one.
_WRITTEN_TWICE = "_static/pygments.css"
_LOCK_SECONDS = 30


class Publisher:
    """Takes file names relative to the site, and returns those whose served copy changed."""

    def __init__(self, staging: Path, served: Path) -> None:
        self._staging, self._served = staging, served
        self._record = staging.with_name("outputs.json")
        self._outputs: set[str] = set()
        self._published: dict[str, tuple[int, int]] = {}
        with suppress(OSError, ValueError):
            self._outputs = set(json.loads(self._record.read_bytes()))

    def track_outputs(self, names: Collection[str]) -> None:
        """Remember these files for `mirror`: Sphinx never deletes the output of a removed page."""
        if not self._outputs.issuperset(names):
            self._outputs.update(names)
            self._record.write_text(json.dumps(sorted(self._outputs)), encoding="utf-8")

    def publish(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self._publish(name)]

    def publish_assets(self) -> list[str]:
        held = {_WRITTEN_TWICE} if (self._served / _WRITTEN_TWICE).exists() else set()
        return self.publish(_files(self._staging) - held - self._outputs)

    def mirror(self, outputs: Collection[str]) -> list[str]:
        """After a full build, publish everything and delete tracked files not in `outputs`."""
        for name in self._outputs.difference(outputs):
            (self._staging / name).unlink(missing_ok=True)
        self._outputs.clear()
        self.track_outputs(outputs)
        staged = _files(self._staging)
        gone = _files(self._served) - staged
        for name in gone:
            _once_unlocked((self._served / name).unlink)
            self._published.pop(name, None)
            with suppress(OSError):
                os.removedirs((self._served / name).parent)
        return [*gone, *self.publish(staged)]

    def _publish(self, name: str) -> bool:
        source, target = self._staging / name, self._served / name
        if not source.is_file():
            return False
        status = source.stat()
        state = change_time_ns(str(source), status), status.st_size  # a copy has an old mtime
        if self._published.get(name) == state:
            return False
        filecmp.clear_cache()
        differs = not (target.is_file() and filecmp.cmp(source, target, shallow=False))
        if differs:
            target.parent.mkdir(parents=True, exist_ok=True)
            _once_unlocked(partial(write_atomically, target, source.read_bytes()))
        self._published[name] = state
        return differs


def _once_unlocked(change: Callable[[], None]) -> None:
    """Windows neither replaces nor deletes a file while the server is sending it."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while os.name == "nt" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return change()
        time.sleep(0.01)
    return change()


def _files(root: Path) -> set[str]:
    return {
        Path(folder, name).relative_to(root).as_posix()
        for folder, _, names in os.walk(root)
        for name in names
    }
