"""Start the worker's supervisors and fork servers, and talk to them."""

import json
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import BufferedIOBase
from typing import IO

from ..core.errors import CheckError
from ..core.processes import NEW_PROCESS_GROUP
from ..core.settings.schema import Settings
from ..worker import BOOT_SCRIPT
from ..worker.processes.supervisor import GREETING
from ..worker.protocol import (
    FORK_A_BRANCH,
    FORK_A_SUPERVISOR,
    ForkServerReady,
    Job,
    Reply,
    ServeForks,
    SharedImports,
    Work,
)
from ..worker.tracing.traces import joined
from .interpreter import START_SECONDS, environment


class SupervisorLost(Exception):
    """The supervisor's process went away before it answered."""


class Supervisor:
    """Runs one job at a time. `hang_up` may be called from any thread, and ends the job."""

    _requests: IO[bytes] | BufferedIOBase
    _replies: IO[bytes] | BufferedIOBase

    def send(self, job: Job) -> None:
        try:
            self._requests.write(json.dumps(job).encode() + b"\n")
            self._requests.flush()
        except (OSError, ValueError):
            raise SupervisorLost from None

    def receive(self) -> Reply:
        try:
            reply: Reply = json.loads(self._replies.readline())
        except (OSError, ValueError):
            raise SupervisorLost from None
        return reply

    def hang_up(self) -> None:
        with suppress(OSError):
            self._requests.close()

    def close(self) -> None:
        self.hang_up()
        self._replies.close()


class SpawningSupervisor(Supervisor):
    """Gives each job a fresh interpreter."""

    def __init__(self, settings: Settings, inherited: Sequence[int] = ()) -> None:
        with tempfile.TemporaryFile() as log:
            try:
                self._process = subprocess.Popen(
                    [settings.python, BOOT_SCRIPT, "processes.supervisor"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=environment(settings),
                    pass_fds=inherited,
                    # Its own session, so that it survives Ctrl-C or a group kill and can clean up.
                    start_new_session=True,
                    creationflags=NEW_PROCESS_GROUP,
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
        timer = threading.Timer(START_SECONDS, self._process.kill)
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


class ForkingSupervisor(Supervisor):
    """Gives each job a fork of a `ForkServer`."""

    def __init__(self, connection: socket.socket) -> None:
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


class Server:
    """A process that forks on request. It is `ready` once it has made its imports."""

    _control: socket.socket

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.ready: ForkServerReady | None = None
        self.idle: list[Supervisor] = []

    def _read_ready(self) -> None:
        with suppress(OSError, ValueError), self._control.makefile("rb") as file:
            self.ready = json.loads(file.readline())

    def has_imported(self, step: str) -> bool:
        """`step` is a module, or "module:name"."""
        modules = self.ready["modules"] if self.ready else {}
        module, _, name = step.partition(":")
        names = modules.get(module, ())
        return module in modules and (not name or names is None or name in names or name == "*")

    def fork(self, what: bytes) -> socket.socket:
        ours, theirs = socket.socketpair()
        ours.setblocking(True)
        with theirs:
            try:
                socket.send_fds(self._control, [what], [theirs.fileno()])
            except OSError:
                ours.close()
                raise SupervisorLost from None
        return ours

    def fork_supervisor(self) -> Supervisor:
        return ForkingSupervisor(self.fork(FORK_A_SUPERVISOR))

    def close(self) -> None:
        for supervisor in self.idle:
            supervisor.close()
        self._control.close()


class Branch(Server):
    """A fork of another server, which has made more imports. It ends with the first of its line."""

    def __init__(self, parent: Server, imports: Sequence[str], watch_prints: bool) -> None:
        super().__init__()
        self._parent, self.is_unusable = parent, False
        self._control = parent.fork(FORK_A_BRANCH)
        request = SharedImports(imports=list(imports), watch_prints=watch_prints)
        with suppress(OSError):
            self._control.sendall(json.dumps(request).encode() + b"\n")
        self._imports = frozenset(imports)

    def await_imports(self) -> bool:
        """Whether they can be shared."""
        with self._lock:
            if self.ready is None and not self.is_unusable:
                self._read_ready()
                self.is_unusable = self.ready is None
                if self.ready and self._parent.ready:
                    self.ready["trace"] = joined(self._parent.ready["trace"], self.ready["trace"])
            return not self.is_unusable

    def has_imported(self, step: str) -> bool:
        """A package may make a name on request, and not keep it."""
        return (
            step in self._imports or super().has_imported(step) or self._parent.has_imported(step)
        )


class ForkServer(Server):
    """A process that has imported one package. It is itself the job of a `SpawningSupervisor`."""

    def __init__(self, settings: Settings, make_job: Callable[[Work], Job]) -> None:
        super().__init__()
        self._control, theirs = socket.socketpair()
        self._control.setblocking(True)
        with theirs:
            try:
                self._supervisor = SpawningSupervisor(settings, [theirs.fileno()])
            except BaseException:
                self._control.close()
                raise
            self._supervisor.send(make_job(ServeForks(kind="fork-server", socket=theirs.fileno())))
        self._failure: Reply | None = None
        self.users = 0

    def await_import(self) -> Reply | None:
        """Wait for the import. Returns None on success, or the failed job's reply."""
        with self._lock:
            if self.ready is None and self._failure is None:
                self._read_ready()
                if self.ready is None:
                    self._failure = self._supervisor.receive()
            return self._failure

    def hang_up(self) -> None:
        self._supervisor.hang_up()

    def close(self) -> None:
        for supervisor in self.idle:
            supervisor.close()
        self._supervisor.close()
        self._control.close()


def _unusable(python: str, cause: str) -> CheckError:
    return CheckError(f"cannot use {python} ({cause}); set `python` to a Python 3.9 or newer")
