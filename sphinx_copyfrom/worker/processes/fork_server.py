"""Hold an imported package, and fork a supervisor for each socket that arrives."""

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
from collections.abc import Callable
from contextlib import suppress

from ..protocol import ForkServerReady, Job, Trace
from . import supervisor
from .children import Forked
from .folder import Folder

Perform = Callable[[Job, Folder], object]


def serve(package: str, descriptor: int, trace: Trace | None, perform: Perform) -> None:
    control = socket.socket(fileno=descriptor)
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
        _, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            try:
                control.close()
                _supervise(socket.socket(fileno=descriptors[0]), perform)
            finally:
                os._exit(0)
        os.close(descriptors[0])


def _ready(trace: Trace | None) -> ForkServerReady:
    try:
        has_threads = len(os.listdir("/proc/self/task")) > 1
    except OSError:
        has_threads = True
    in_python = len(sys._current_frames()) > 1
    return ForkServerReady(has_threads=has_threads, has_python_threads=in_python, trace=trace)


def _supervise(connection: socket.socket, perform: Perform) -> None:
    connection.setblocking(True)
    # We must be able to wait for children, whatever the library did to this signal.
    library_handler = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    requests = connection.makefile("rb")

    def work(job: Job, folder: Folder) -> None:
        requests.close()
        connection.close()
        if library_handler is not None:
            signal.signal(signal.SIGCHLD, library_handler)
        perform(job, folder)

    supervisor.serve(
        # In the fork server's own folder. A short name leaves room for the paths of sockets.
        os.path.realpath(tempfile.mkdtemp(prefix="")),
        requests,
        connection.sendall,
        start=lambda job, folder: Forked(folder, lambda: work(job, folder)),
        abandoned=lambda: bool(select.select([connection], [], [], 0)[0]),
    )
