"""Start our own child processes, and talk to them.

Both ends are this package in this interpreter, so messages are pickled objects. The worker is
different: it runs the library's code, and speaks only JSON.
"""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

T = TypeVar("T")
HEADER_BYTES = 8  # hold the length of a message
# Keeps Ctrl-C from a child on Windows, which ignores `start_new_session`.
NEW_PROCESS_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
_SERVE = (
    "import importlib, sys; sys.path.append(sys.argv[1]); import sphinx_copyfrom; "
    "sys.path.pop(); importlib.import_module(sys.argv[2]).serve()"
)


def our_command(module: str) -> list[str]:
    """Runs the `serve` function of one of our modules."""
    return [sys.executable, "-P", "-c", _SERVE, str(Path(__file__).parents[2]), module]


def pack(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(HEADER_BYTES) + data


def unpack(stream: IO[bytes]) -> Iterator[Any]:
    """The messages of a stream. One that was cut short ends it."""
    while size := int.from_bytes(stream.read(HEADER_BYTES)):
        if len(data := stream.read(size)) < size:
            return
        yield pickle.loads(data)


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """In a child: keep the pipes to the parent out of reach of a `conf.py` that reads or prints."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


class ChildCall(Generic[T]):
    """Calls one of our functions in a fresh interpreter. Iterate to get what it yields.

    `multiprocessing` would import the user's main script again. This child also ends with its
    parent, however that ends.
    """

    def __init__(
        self,
        call: Callable[[], Iterable[T]],
        cwd: Path | None = None,
        log: IO[bytes] | int = subprocess.DEVNULL,
    ) -> None:
        self.process = subprocess.Popen(
            our_command(__name__),
            cwd=cwd,
            env=portable_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
        )
        assert self.process.stdin
        with suppress(OSError):  # a child that died yields nothing, which callers report
            self.process.stdin.write(pack(call))
            self.process.stdin.flush()

    def __iter__(self) -> Iterator[T]:
        assert self.process.stdout
        with suppress(ValueError):  # another thread has closed it
            yield from unpack(self.process.stdout)
        self.process.wait()

    def first(self, seconds: float) -> T | None:
        """What it yields first, or None if it dies before that. The child is then closed."""
        timer = threading.Timer(seconds, self.process.kill)
        timer.start()
        try:
            item = next(iter(self), None)
            if item is None and timer.finished.is_set():
                raise TimeoutError(f"did not finish within {seconds} s")
            return item
        finally:
            timer.cancel()
            self.close()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()


def serve() -> None:
    """The child's end of a `ChildCall`."""
    requests, replies = take_standard_streams()
    collect_seldom()
    call = next(unpack(requests))

    def leave_with_parent() -> None:
        os.read(requests.fileno(), 1)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    for item in call():
        replies.write(pack(item))
        replies.flush()
    os._exit(0)  # without waiting for threads that a conf.py started


def collect_seldom() -> None:
    """For a short-lived process of ours. Python's default spends much of a parse on collecting."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # or Python would walk every object several times as it exits


@contextmanager
def without_full_collections() -> Iterator[None]:
    """For work that someone waits for. With a large site in memory, one takes as long as a page."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*thresholds[:2], 1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def portable_environment(changes: Mapping[str, str | None] = {}) -> dict[str, str]:
    """Our environment, with PYTHONPATH made absolute for a process that runs in another folder."""
    variables = {n: v for n, v in {**os.environ, **changes}.items() if v is not None}
    if variables.get("PYTHONPATH"):
        entries = variables["PYTHONPATH"].split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    return variables


def environment_changes(before: Mapping[str, str]) -> dict[str, str | None]:
    """What was set since `before` was taken. A variable that was removed has the value None."""
    names = sorted({*before, *os.environ})
    return {n: os.environ.get(n) for n in names if os.environ.get(n) != before.get(n)}
