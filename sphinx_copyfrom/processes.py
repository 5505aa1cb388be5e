"""Start child processes."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

_SERVE = (
    "import importlib, sys; sys.path.append(sys.argv[1]); "
    "importlib.import_module(sys.argv[2]).serve()"
)


def start_our_own(module: str, stdout: int) -> subprocess.Popen[bytes]:
    """Run the `serve` function of one of our modules, with a pipe as its standard input."""
    command = [sys.executable, "-P", "-c", _SERVE, str(Path(__file__).parents[1]), module]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.DEVNULL
    )


def portable_environment(**extra: str) -> dict[str, str]:
    """Ours, made to mean the same in a process that runs in another folder."""
    variables = {**os.environ, **extra}
    if variables.get("PYTHONPATH"):
        entries = variables["PYTHONPATH"].split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    return variables
