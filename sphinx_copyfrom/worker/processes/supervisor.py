"""Run jobs one at a time in child processes, and enforce their time and output limits.

When the request pipe closes, as it does when the parent exits or is killed, the supervisor kills
its job, removes its files and exits.
"""

from __future__ import annotations

import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from ..guard import working_copy
from ..guard.home import Home
from ..protocol import Ending, Job, Reply
from . import bytecode
from .children import Child, Spawned, adopt_orphans, end_orphans
from .folder import Folder, make_root, remove_tree, size_of

GREETING = b"copyfrom-supervisor\n"
OUTPUT_LIMIT_BYTES = 64_000_000
_TICK_SECONDS = 0.02


def serve(
    root: str,
    requests: Iterable[bytes],
    reply: Callable[[bytes], object],
    start: Callable[[Job, Folder], Child],
    abandoned: Callable[[], bool],
    home: Home | None = None,
) -> None:
    """Each job gets a folder in `root`, which is removed at the end. Forks have a home already."""
    adopt_orphans()
    try:
        if home:
            home.create()
        for number, request in enumerate(requests):
            if not request.endswith(b"\n"):
                return
            job, folder = json.loads(request), Folder(os.path.join(root, str(number)))
            folder.create()
            files = job["files"]
            if (project := files["copied"]) and job["work"]["kind"] in ("run", "replay"):
                own = os.path.normpath(os.path.join(project, files["start"]))
                only = own if files["copies_only_start"] else None
                working_copy.refresh(project, working_copy.copy_of(project, root), only)
            child = start(job, folder)
            try:
                ending = _watch(child, job, folder, abandoned, saves_bytecode=bool(home))
            finally:
                child.end()
                end_orphans()
            if ending is None:
                return
            ending["stderr"] = folder.stderr_tail()
            with suppress(OSError):  # the parent has gone
                reply(json.dumps(Reply(events=folder.events(), ending=ending)).encode() + b"\n")
            folder.remove()
    finally:
        if home:
            home.keep_caches()
        remove_tree(root)


def _watch(
    child: Child, job: Job, folder: Folder, abandoned: Callable[[], bool], saves_bytecode: bool
) -> Ending | None:
    """Wait until the job exits or exceeds a limit. None if the parent has gone."""
    began = since = time.monotonic()
    restarts = saved = 0
    while not abandoned():
        status = child.wait(_TICK_SECONDS)
        elapsed = time.monotonic() - began
        if saves_bytecode and size_of(folder.bytecode) > saved:
            saved = bytecode.save_for_job(folder, saved)
        if max(size_of(folder.stdout), size_of(folder.stderr)) > OUTPUT_LIMIT_BYTES:
            return Ending(
                event="flood", status=None, limit=OUTPUT_LIMIT_BYTES, elapsed=elapsed, stderr=""
            )
        if status is not None:
            return Ending(event="exit", status=status, limit=0, elapsed=elapsed, stderr="")
        if size_of(folder.clock) != restarts:
            since = time.monotonic()
            began = began if restarts else since  # the first restart follows the import
            restarts = size_of(folder.clock)
        limit = job["timeout"] if restarts else job["import_timeout"]
        if limit is not None and time.monotonic() - since > limit:
            return Ending(event="timeout", status=None, limit=limit, elapsed=elapsed, stderr="")
    return None


def _spawn(job: Job, folder: Folder) -> Child:
    with open(folder.job, "w", encoding="utf-8") as file:
        json.dump(job, file)
    work = job["work"]
    return Spawned(folder, [work["socket"]] if work["kind"] == "fork-server" else [])


def main() -> None:
    """A supervisor on standard input and output that starts a fresh interpreter for each job."""
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    closed = threading.Event()

    def listen() -> None:
        with open(0, "rb", closefd=False) as pipe:
            for line in pipe:
                requests.put(line)
        closed.set()
        requests.put(b"")

    def reply(data: bytes) -> None:
        with open(1, "wb", closefd=False) as pipe:
            pipe.write(data)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=listen, daemon=True).start()
    root = make_root()
    with suppress(OSError):  # the parent has gone, so no request will come
        reply(b"\n" + GREETING)
    serve(root, iter(requests.get, b""), reply, _spawn, closed.is_set, Home(root))
