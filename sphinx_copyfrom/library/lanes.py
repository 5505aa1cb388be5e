"""Our end of the worker's processes."""

from __future__ import annotations

import json
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any

from .. import worker
from ..model import CheckError
from ..processes import portable_environment
from ..settings import Settings
from ..worker.folder import Event, Job
from ..worker.lane import GREETING

_BOOT = str(Path(worker.__file__).with_name("boot.py"))
_START_SECONDS = 30
# Examples already fill the cores. One thread each also keeps rounding the same for any `jobs`.
_THREAD_COUNTS = (
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class LaneLost(Exception):
    """The lane's process went away before it answered."""


class Lane:
    """Runs one job at a time. `hang_up` may be called from any thread, and ends the job."""

    _requests: IO[bytes] | BufferedIOBase
    _replies: IO[bytes] | BufferedIOBase

    def send(self, job: Job) -> None:
        try:
            self._requests.write(json.dumps(job).encode() + b"\n")
            self._requests.flush()
        except (OSError, ValueError):
            raise LaneLost from None

    def receive(self) -> list[Event]:
        try:
            events: list[Event] = json.loads(self._replies.readline())
        except (OSError, ValueError):
            raise LaneLost from None
        return events

    def hang_up(self) -> None:
        with suppress(OSError):
            self._requests.close()

    def close(self) -> None:
        self.hang_up()
        self._replies.close()


class SpawningLane(Lane):
    """Gives each job a fresh interpreter."""

    def __init__(self, settings: Settings, inherited: Sequence[int] = ()) -> None:
        with tempfile.TemporaryFile() as log:
            try:
                self._process = subprocess.Popen(
                    [settings.python, _BOOT, "lane"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=environment(settings),
                    pass_fds=inherited,
                    # Out of reach of Ctrl-C and of a kill of our group, so that it can clean up.
                    start_new_session=True,
                )
            except OSError as error:
                raise _unusable(settings.python, error.strerror or str(error)) from None
            assert self._process.stdin
            assert self._process.stdout
            self._requests, self._replies = self._process.stdin, self._process.stdout
            if not self._await_greeting():
                self._process.kill()
                self.close()
                log.seek(0)
                lines = log.read().decode(errors="replace").strip().splitlines()
                raise _unusable(settings.python, lines[-1] if lines else "it did not answer")

    def _await_greeting(self) -> bool:
        timer = threading.Timer(_START_SECONDS, self._process.kill)
        timer.daemon = True
        timer.start()
        try:
            # A wrapper script or `sitecustomize` may print first.
            return any(line == GREETING for line in self._replies)
        finally:
            timer.cancel()

    def close(self) -> None:
        super().close()
        self._process.wait()


class ForkingLane(Lane):
    """Gives each job a fork of a host."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(True)
        self._connection = connection
        self._requests, self._replies = connection.makefile("wb"), connection.makefile("rb")

    def hang_up(self) -> None:
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        super().close()
        with suppress(OSError):
            self._requests.close()
        self._connection.close()


class Host:
    """A process that has imported one package. It is itself the job of a spawning lane."""

    def __init__(self, settings: Settings, job: Job) -> None:
        self._control, theirs = socket.socketpair()
        self._control.setblocking(True)
        with theirs:
            try:
                self._keeper = SpawningLane(settings, [theirs.fileno()])
            except BaseException:
                self._control.close()
                raise
            self._keeper.send({**job, "kind": "host", "timeout": None, "socket": theirs.fileno()})
        self._lock = threading.Lock()
        self._greeting: dict[str, Any] | None = None
        self._failure: list[Event] | None = None
        self.idle: list[Lane] = []
        self.users = 0

    def await_import(self) -> list[Event] | None:
        """The events of the import, if it failed."""
        with self._lock:
            if self._greeting is None and self._failure is None:
                with suppress(OSError, ValueError), self._control.makefile("rb") as file:
                    self._greeting = json.loads(file.readline())
                if self._greeting is None:
                    self._failure = self._keeper.receive()
            return self._failure

    def has_threads(self, kind: str) -> bool:
        return self._greeting is not None and self._greeting["threads"][kind]

    def import_events(self) -> list[Event]:
        """What a job in a fresh interpreter would have recorded of the import."""
        trace = self._greeting and self._greeting["trace"]
        return [{"event": "trace", "trace": trace}] if trace else []

    def fork_lane(self) -> Lane:
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(self._control, [b"."], [theirs.fileno()])
            except OSError:
                ours.close()
                raise LaneLost from None
        return ForkingLane(ours)

    def hang_up(self) -> None:
        self._keeper.hang_up()

    def close(self) -> None:
        for lane in self.idle:
            lane.close()
        self._keeper.close()
        self._control.close()


def environment(settings: Settings) -> dict[str, str]:
    variables = portable_environment(**{**settings.env, "PYTHONIOENCODING": "utf-8"})
    for name in _THREAD_COUNTS:
        variables.setdefault(name, "1")
    variables.pop("PYTHONOPTIMIZE", None)  # it would drop assertions and docstrings
    if not settings.network:  # a proxy on loopback would carry connections out
        variables.update(no_proxy="*", NO_PROXY="*")
    return variables


def probe(settings: Settings) -> dict[str, Any] | None:
    """The interpreter's version and search path. A lane explains why there is no answer."""
    return _ask(settings, "probe")


def locate(settings: Settings, packages: Iterable[str]) -> dict[str, list[str]]:
    """The folders, or the one file, of each package that is there. None is imported."""
    return _ask(settings, "locate", json.dumps([settings.path, sorted(packages)])) or {}


def _ask(settings: Settings, *question: str) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        answer = subprocess.run(
            [settings.python, _BOOT, *question],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment(settings),
            timeout=_START_SECONDS,
            check=False,
        )
        return dict(json.loads(answer.stdout.splitlines()[-1]))
    return None


def _unusable(python: str, cause: str) -> CheckError:
    return CheckError(f"cannot use {python} ({cause}); set `python` to a Python 3.9 or newer")
