"""Start, wait for and end a job's process, with everything that it started."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from .. import BOOT_SCRIPT
from .folder import Folder, open_to_append

if sys.platform == "win32":
    from .windows import CREATE_SUSPENDED as _CREATION_FLAGS
    from .windows import ProcessTree
else:
    _CREATION_FLAGS = 0

_PR_SET_CHILD_SUBREAPER = 36


class Child(Protocol):
    def wait(self, seconds: float) -> int | None:
        """The exit status, negative for a signal; None while it still runs."""

    def end(self) -> None:
        """Kill the process and its group."""


class Spawned:
    """A job in a fresh interpreter."""

    def __init__(self, folder: Folder, inherited: Sequence[int]) -> None:
        with open(folder.stdout, "ab") as stdout, open(folder.stderr, "ab") as stderr:
            self._process = subprocess.Popen(
                # -u also unbuffers C's stdout, so output lands with the statement that wrote it.
                [sys.executable, "-u", BOOT_SCRIPT, "job", folder.root],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=folder.tmp,
                pass_fds=inherited,
                start_new_session=True,
                creationflags=_CREATION_FLAGS,
            )
        if sys.platform == "win32":
            self._tree = ProcessTree(self._process)
        for descriptor in inherited:
            os.close(descriptor)

    def wait(self, seconds: float) -> int | None:
        try:
            return self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def end(self) -> None:
        if sys.platform == "win32":
            self._tree.end()
        else:
            _kill_group(self._process.pid)
        self._process.kill()
        self._process.wait()


class Forked:
    """A job in a fork of this process."""

    def __init__(self, folder: Folder, work: Callable[[], object]) -> None:
        self._status: int | None = None
        self._pid = os.fork()
        if self._pid == 0:
            try:
                os.setsid()
                redirect_output(folder)
                work()
            finally:
                os._exit(1)
        try:
            self._pidfds = [os.pidfd_open(self._pid)]
        except (AttributeError, OSError):
            self._pidfds = []

    def wait(self, seconds: float) -> int | None:
        if self._pidfds:
            select.select(self._pidfds, [], [], seconds)
        else:
            time.sleep(0.001)
        pid, status = os.waitpid(self._pid, os.WNOHANG)
        if pid:
            self._status = os.waitstatus_to_exitcode(status)
        return self._status

    def end(self) -> None:
        _kill_group(self._pid)
        if self._status is None:
            os.kill(self._pid, signal.SIGKILL)  # it may not have its own group yet
            os.waitpid(self._pid, 0)
        for descriptor in self._pidfds:
            os.close(descriptor)


def redirect_output(folder: Folder) -> None:
    for target, path in ((1, folder.stdout), (2, folder.stderr)):
        descriptor = open_to_append(path)
        os.dup2(descriptor, target)
        os.close(descriptor)


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def adopt_orphans() -> None:
    """On Linux, become the parent of descendants that outlive theirs, such as daemons."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_orphans() -> None:
    """Kill the adopted processes, which include those that left their job's group."""
    if sys.platform != "linux":
        return
    with suppress(ChildProcessError, PermissionError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            children = _children()
            if not children:
                return
            for pid in children:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _children() -> list[int]:
    found = []
    with suppress(OSError):
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
    return found
