"""Start child processes."""

from __future__ import annotations

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SERVE = (
    "import importlib, sys; sys.path.append(sys.argv[1]); import sphinx_copyfrom; "
    "sys.path.pop(); importlib.import_module(sys.argv[2]).serve()"
)


def our_command(module: str) -> list[str]:
    """Runs the `serve` function of one of our modules."""
    return [sys.executable, "-P", "-c", _SERVE, str(Path(__file__).parents[1]), module]


def start_our_own(module: str, stdout: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        our_command(module), stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.DEVNULL
    )


def collect_seldom() -> None:
    """For a short-lived process of ours. Python's default spends much of a parse on collecting."""
    gc.set_threshold(50_000)


@contextmanager
def without_full_collections() -> Iterator[None]:
    """For work that someone waits for. With a large site in memory, one takes as long as a page."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*thresholds[:2], 1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def leave_with_parent() -> None:
    """For such a child. Its standard input ends when its parent does, however that comes about."""
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def portable_environment(**extra: str) -> dict[str, str]:
    """Ours, made to mean the same in a process that runs in another folder."""
    variables = {**os.environ, **extra}
    if variables.get("PYTHONPATH"):
        entries = variables["PYTHONPATH"].split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    return variables
