"""Both ends of the line to a child: one JSON object to a line, each way."""

from __future__ import annotations

import asyncio
import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...processes import our_command, portable_environment
from ...wording import how_it_ended

Message = dict[str, Any]
_GRACE_SECONDS = 3
_PROGRESS_SECONDS = 0.1


class Child:
    """The server's end. A child that ends unasked is reported as `failed`."""

    def __init__(self, module: str, log: Path, receive: Callable[[Message], None]) -> None:
        self._outbox: asyncio.Queue[Message | None] = asyncio.Queue()
        self._receive, self._dismissed = receive, False
        self.ended = asyncio.create_task(self._run(module, log))

    def send(self, kind: str, **message: Any) -> None:
        self._outbox.put_nowait({"kind": kind, **message})

    def dismiss(self) -> None:
        """Nothing more is heard from it."""
        self._dismissed = True
        self._outbox.put_nowait(None)

    async def _run(self, module: str, log: Path) -> None:
        with log.open("wb") as errors:
            process = await asyncio.create_subprocess_exec(
                *our_command(module),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env=portable_environment(),
                limit=1 << 30,
                start_new_session=True,  # out of reach of Ctrl-C, so that it ends in good order
            )
        assert process.stdout
        writing = asyncio.create_task(self._write(process))
        async for line in process.stdout:
            if not self._dismissed and line.endswith(b"\n"):
                self._receive(json.loads(line))
        status = await process.wait()
        writing.cancel()
        _end_group(process.pid)
        if not self._dismissed:
            last = log.read_bytes()[-2000:].decode(errors="replace").strip()
            text = f"The process {how_it_ended(status)}.\n\n{last}"
            self._receive({"kind": "failed", "text": text.strip()})

    async def _write(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        while message := await self._outbox.get():
            if not process.stdin.is_closing():
                process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.close()
        await asyncio.sleep(_GRACE_SECONDS)
        _end_group(process.pid)
        with suppress(ProcessLookupError):
            process.kill()


def _end_group(leader: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


class Dismissed(BaseException):
    """Raised in a child's main thread when the server hangs up, or dies."""


class Channel:
    """The child's end. It takes over the standard streams, where a `conf.py` may print."""

    def __init__(self) -> None:
        self._orders, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._lock = threading.Lock()
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._progress = ("", 0.0)
        self.order: Message = json.loads(self._orders.readline() or os._exit(0))

    def serve(
        self, work: Callable[[], None], glance: Callable[[Message], object] = lambda _: None
    ) -> None:
        """Do `work` until dismissed. `glance` sees each message at once, in another thread."""

        def dismissed(*_: object) -> None:
            raise Dismissed

        signal.signal(signal.SIGTERM, dismissed)
        with suppress(Dismissed):
            threading.Thread(target=self._read, args=(glance,), daemon=True).start()
            work()
            while True:
                self.take(None)
        sys.stderr.flush()
        os._exit(0)  # a project's threads must not keep it alive

    def _read(self, glance: Callable[[Message], object]) -> None:
        for line in self._orders:
            if line.endswith(b"\n"):
                glance(message := json.loads(line))
                self._inbox.put(message)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        _end_group(os.getpid())

    def take(self, seconds: float | None) -> list[Message]:
        """All that has come, after waiting that long for the first."""
        messages = []
        with suppress(queue.Empty):
            messages.append(self._inbox.get(timeout=seconds))
            while True:
                messages.append(self._inbox.get_nowait())
        return messages

    def send(self, kind: str, **message: Any) -> None:
        with self._lock, suppress(OSError):
            self._replies.write(json.dumps({"kind": kind, **message}).encode() + b"\n")
            self._replies.flush()

    def progress(self, stage: str, done: int = 0, total: int = 0) -> None:
        now = time.monotonic()
        if stage != self._progress[0] or now - self._progress[1] > _PROGRESS_SECONDS:
            self._progress = stage, now
            self.send("progress", stage=stage, done=done, total=total)
