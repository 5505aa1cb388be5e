"""Hold an imported package, and fork a lane for each socket that arrives."""

from __future__ import annotations

import gc
import importlib.util
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

from . import lane
from .folder import Folder, Job
from .processes import Forked

Perform = Callable[[Job, Folder], object]


def serve(job: Job, trace: object, perform: Perform) -> None:
    control = socket.socket(fileno=job["socket"])
    control.setblocking(True)
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    os.close(silence)
    with suppress(Exception):  # makes the import system list the package once, not in each fork
        importlib.util.find_spec(job["modules"][0] + ".copyfrom_absent")
    gc.freeze()  # or each child's collector would copy every page of the library
    control.sendall(json.dumps({"threads": _threads(), "trace": trace}).encode() + b"\n")
    while True:
        _, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            try:
                control.close()
                _serve_lane(socket.socket(fileno=descriptors[0]), perform)
            finally:
                os._exit(0)
        os.close(descriptors[0])


def _threads() -> dict[str, bool]:
    """Which kinds of thread the import started. A fork has none of them."""
    try:
        any_kind = len(os.listdir("/proc/self/task")) > 1
    except OSError:
        any_kind = True
    return {"python": len(sys._current_frames()) > 1, "any": any_kind}


def _serve_lane(connection: socket.socket, perform: Perform) -> None:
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

    lane.serve(
        requests,
        connection.sendall,
        start=lambda job, folder: Forked(folder, lambda: work(job, folder)),
        abandoned=lambda: bool(select.select([connection], [], [], 0)[0]),
    )
