"""Environment variables for child processes."""

from __future__ import annotations

import os


def portable_environment(**extra: str) -> dict[str, str]:
    """Ours, made to mean the same in a process that runs in another folder."""
    variables = {**os.environ, **extra}
    if variables.get("PYTHONPATH"):
        entries = variables["PYTHONPATH"].split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    return variables
