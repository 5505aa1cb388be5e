"""Hold an imported package, and fork for each socket that arrives.

The fork is a supervisor of jobs, or else a branch: another server, which imports more.
"""

from __future__ import annotations

import gc
import importlib.util
import json
import os
import select
import signal
import socket
import sys
import tempfile
import types
from collections.abc import Callable
from contextlib import suppress

from ..guard.writes import guard
from ..protocol import FORK_A_BRANCH, ForkServerReady, Job, Trace
from ..tracing.recording import recorder
from ..tracing.traces import package_folders
from . import sharing, supervisor
from .children import Forked
from .folder import Folder

Perform = Callable[[Job, Folder], object]


def serve(job: Job, control: socket.socket, trace: Trace | None, perform: Perform) -> None:
    package = job["modules"][0]
    control.setblocking(True)
    devnull = os.open(os.devnull, os.O_WRONLY)
    os.dup2(devnull, 1)
    os.dup2(devnull, 2)
    os.close(devnull)
    with suppress(Exception):  # makes the import system list the package once, not in each fork
        importlib.util.find_spec(package + ".copyfrom_absent")
    gc.freeze()  # or garbage collection in each fork would copy the library's memory
    control.sendall(json.dumps(_ready(trace)).encode() + b"\n")
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            try:
                control.close()
                connection = socket.socket(fileno=descriptors[0])
                connection.setblocking(True)
                guard.protect(job["files"], package_folders(package))  # once for all its forks
                if request == FORK_A_BRANCH:
                    _branch(job, connection, perform)
                else:
                    _supervise(connection, perform)
            finally:
                os._exit(0)
        os.close(descriptors[0])


def _branch(job: Job, control: socket.socket, perform: Perform) -> None:
    """It ends without a word if the imports cannot be shared."""
    with control.makefile("rb") as requests:
        request = json.loads(requests.readline())
    recorder.start()
    if sharing.import_quietly(request, job):
        serve(job, control, recorder.take(importing=True), perform)


def _ready(trace: Trace | None) -> ForkServerReady:
    try:
        has_threads = len(os.listdir("/proc/self/task")) > 1
    except OSError:
        has_threads = True
    return ForkServerReady(
        has_threads=has_threads,
        has_python_threads=len(sys._current_frames()) > 1,
        trace=trace,
        modules={name: _names_of_package(module) for name, module in list(sys.modules.items())},
    )


def _names_of_package(module: object) -> list[str] | None:
    """A lazy module would be loaded by any usual way of asking."""
    is_module = issubclass(type(module), types.ModuleType)
    names = object.__getattribute__(module, "__dict__") if is_module else {}
    return [name for name in names if isinstance(name, str)] if "__path__" in names else None


def _supervise(connection: socket.socket, perform: Perform) -> None:
    # We must be able to wait for children, whatever the library did to this signal.
    library_handler = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    requests = connection.makefile("rb")

    def work(job: Job, folder: Folder) -> None:
        requests.close()
        connection.close()
        if library_handler is not None:
            signal.signal(signal.SIGCHLD, library_handler)
        perform(job, folder)

    guard.rest()
    supervisor.serve(
        # In the fork server's own folder. A short name leaves room for the paths of sockets.
        os.path.realpath(tempfile.mkdtemp(prefix="")),
        requests,
        connection.sendall,
        start=lambda job, folder: Forked(folder, lambda: work(job, folder)),
        abandoned=lambda: bool(select.select([connection], [], [], 0)[0]),
    )
