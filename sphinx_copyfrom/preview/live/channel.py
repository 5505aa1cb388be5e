"""Both ends of the pipes between the server and a child."""

import asyncio
import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...core.processes import (
    HEADER_BYTES,
    NEW_PROCESS_GROUP,
    our_command,
    pack,
    portable_environment,
    take_standard_streams,
    unpack,
)
from ...core.wording import how_it_ended
from .messages import Failed, Stage

_GRACE_SECONDS = 3
_PROGRESS_SECONDS = 0.1


class Child:
    """The server's end. If the child exits unexpectedly, `receive` gets a `Failed` message."""

    def __init__(self, module: str, log: Path, receive: Callable[[object], None]) -> None:
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._receive, self._is_stopped = receive, False
        self.ended = asyncio.create_task(self._run(module, log))

    def send(self, message: object) -> None:
        self._outbox.put_nowait(pack(message))

    def stop(self) -> None:
        """Ask the child to exit, and ignore its further messages."""
        self._is_stopped = True
        self._outbox.put_nowait(None)

    async def _run(self, module: str, log: Path) -> None:
        with log.open("wb") as errors:
            process = await asyncio.create_subprocess_exec(
                *our_command(module),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env=portable_environment(),
                start_new_session=True,  # so that Ctrl-C reaches only us, and it can clean up
                creationflags=NEW_PROCESS_GROUP,
            )
        assert process.stdout
        writing = asyncio.create_task(self._write(process))
        with suppress(asyncio.IncompleteReadError):
            while size := int.from_bytes(await process.stdout.readexactly(HEADER_BYTES)):
                data = await process.stdout.readexactly(size)
                if not self._is_stopped:
                    self._receive(pickle.loads(data))
        status = await process.wait()
        writing.cancel()
        _end_group(process.pid)
        if not self._is_stopped:
            last = log.read_bytes()[-2000:].decode(errors="replace").strip()
            text = f"The process {how_it_ended(status)}.\n\n{last}"
            self._receive(Failed(text.strip()))

    async def _write(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        while message := await self._outbox.get():
            if not process.stdin.is_closing():
                process.stdin.write(message)
        process.stdin.close()
        await asyncio.sleep(_GRACE_SECONDS)
        _end_group(process.pid)
        with suppress(ProcessLookupError):
            process.kill()


def _end_group(leader: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


class _Shutdown(BaseException):
    """Raised in a child's main thread when the server hangs up, or dies."""


class Channel:
    """The child's end."""

    def __init__(self) -> None:
        requests, self._replies = take_standard_streams()
        self._requests = unpack(requests)
        self._lock = threading.Lock()
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._progress = ("", 0.0)
        self.first_message = next(self._requests, None) or os._exit(0)

    def serve(
        self, work: Callable[[], None], on_message: Callable[[object], object] = lambda _: None
    ) -> None:
        """Run `work`, and exit when stopped. `on_message` is called from the reader thread."""

        def shut_down(*_: object) -> None:
            raise _Shutdown

        signal.signal(signal.SIGTERM, shut_down)
        with suppress(_Shutdown):
            threading.Thread(target=self._read, args=(on_message,), daemon=True).start()
            work()
            while True:
                self.take(None)
        sys.stderr.flush()
        os._exit(0)  # a project's threads must not keep it alive

    def _read(self, on_message: Callable[[object], object]) -> None:
        for message in self._requests:
            on_message(message)
            self._inbox.put(message)
        if sys.platform == "win32":  # `os.kill` would end us before the cache is saved
            signal.raise_signal(signal.SIGTERM)
            self._inbox.put(None)  # a signal does not interrupt the wait for a message
        else:
            os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        _end_group(os.getpid())
        os._exit(1)  # our supervisors then clean up, since their pipes close

    def take(self, seconds: float | None) -> list[object]:
        """Return all queued messages, waiting up to `seconds` for the first."""
        messages = []
        with suppress(queue.Empty):
            messages.append(self._inbox.get(timeout=seconds))
            while True:
                messages.append(self._inbox.get_nowait())
        return messages

    def send(self, message: object) -> None:
        with self._lock, suppress(OSError):
            self._replies.write(pack(message))
            self._replies.flush()

    def progress(self, stage: str, done: int = 0, total: int = 0) -> None:
        now = time.monotonic()
        if stage != self._progress[0] or now - self._progress[1] > _PROGRESS_SECONDS:
            self._progress = stage, now
            self.send(Stage(stage, done, total))
