"""A job's scratch folder, and the journal through which the job reports.

The journal is a file, so what a job recorded survives its crash, and nothing that an example
prints can reach it.
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from contextlib import suppress

# Bound now, because an example may mock these modules.
from json import dumps
from os import close, stat, write
from os import open as open_descriptor

from ..protocol import Event

KEPT_OUTPUT_BYTES = 1_000_000
KEPT_STDERR_BYTES = 2_000
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
# The path of a Unix socket may have 103 bytes on macOS. `multiprocessing` adds 32 to the temporary
# folder of a job, which is up to 43 bytes deeper than the system's.
_LONGEST_TEMPORARY_FOLDER = 103 - 32 - 43


class _OwnPath(str):
    """That of a file through which a job reports."""


def is_journal(path: object) -> bool:
    """The hooks pass over these files, or watching them would be most of a short example's time."""
    return type(path) is _OwnPath


def make_root() -> str:
    """A new folder for those of jobs, with a path so short that they can hold sockets."""
    parent = os.path.realpath(tempfile.gettempdir())
    if os.name == "posix" and len(os.fsencode(parent)) > _LONGEST_TEMPORARY_FOLDER:
        for short in ("/tmp", "/var/tmp"):
            with suppress(OSError):
                return tempfile.mkdtemp(prefix="copyfrom-", dir=os.path.realpath(short))
    return tempfile.mkdtemp(prefix="copyfrom-", dir=parent)


def open_to_append(path: str) -> int:
    return open_descriptor(path, _APPEND, 0o600)


def size_of(path: str) -> int:
    try:
        return stat(path).st_size
    except OSError:
        return 0


def append(path: str, data: bytes) -> None:
    # Opened each time, because an example may close every descriptor.
    descriptor = open_to_append(path)
    try:
        while data:
            data = data[write(descriptor, data) :]
    finally:
        close(descriptor)


def _read(path: str, start: int = 0, count: int = -1) -> str:
    if count == 0:
        return ""
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(start)
            text = file.read(count).decode("utf-8", "backslashreplace")
            return text.replace(os.linesep, "\n")  # on Windows, `print` writes two characters
    except OSError:
        return ""


def remove_tree(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if not os.path.exists(path):
        return
    # An example left a read-only folder or, on Windows, a read-only file.
    for parent, folders, files in os.walk(path):
        names = folders + files if os.name == "nt" else folders
        for entry in (os.path.join(parent, name) for name in names):
            if os.path.realpath(entry) == entry:  # no symlink or junction leads to it
                with suppress(OSError):
                    os.chmod(entry, 0o700)
    shutil.rmtree(path, ignore_errors=True)


class Folder:
    def __init__(self, root: str) -> None:
        self.root = root
        self.cwd = os.path.join(root, "cwd")
        self.tmp = os.path.join(root, "tmp")
        self.job = os.path.join(root, "job.json")
        self.script = os.path.join(root, "example.py")
        self.stdout = os.path.join(root, "stdout")
        self.stderr = os.path.join(root, "stderr")
        self.clock = _OwnPath(os.path.join(root, "clock"))
        self.bytecode = os.path.join(root, "bytecode")
        self._journal = _OwnPath(os.path.join(root, "journal"))

    def create(self) -> None:
        for path in (self.root, self.cwd, self.tmp):
            os.mkdir(path)

    def remove(self) -> None:
        try:  # most jobs leave nothing of their own
            for path in (self.stdout, self.stderr, self.clock, self._journal, self.script):
                os.unlink(path)
            for path in (self.cwd, self.tmp, self.root):
                os.rmdir(path)
        except OSError:
            remove_tree(self.root)

    def record(self, event: Event) -> None:
        append(self._journal, dumps([size_of(self.stdout), event]).encode() + b"\n")

    def restart_clock(self) -> None:
        """Give the job its full `timeout` from now."""
        append(self.clock, b".")

    def events(self) -> list[Event]:
        """The journal; each `finish` event carries what was printed since the event before."""
        events: list[Event] = []
        start = 0
        for line in _read(self._journal).splitlines():
            try:
                end, event = json.loads(line)
            except ValueError:  # killed in the middle of a line
                break
            if event["event"] == "finish":
                count = max(end - start, 0)
                event["output"] = _read(self.stdout, start, min(count, KEPT_OUTPUT_BYTES))
                event["cut"] = count > KEPT_OUTPUT_BYTES
            start = start if event["event"] in ("print", "refused", "warning") else end
            events.append(event)
        return events

    def stderr_tail(self) -> str:
        size = size_of(self.stderr)
        return _read(self.stderr, max(size - KEPT_STDERR_BYTES, 0), min(size, KEPT_STDERR_BYTES))
