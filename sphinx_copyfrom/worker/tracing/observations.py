"""Describe a path or a folder. Shared, since the worker and the cache must agree exactly."""

from __future__ import annotations

import hashlib
import os
import stat
from os import listdir, readlink
from os import stat as real_stat  # these are bound before the recorder wraps them


def presence(path: str) -> str:
    """Its kind, mode and size, and where a link leads."""
    try:
        return f"{_kind(path)} at {readlink(path)}"
    except (OSError, ValueError):
        return _kind(path)


def _kind(path: str) -> str:
    try:
        status = real_stat(path)
    except (OSError, ValueError):
        return "absent"
    # No size for source files: editing a comment must not invalidate results.
    has_size = stat.S_ISREG(status.st_mode) and not path.endswith(".py")
    return f"mode {status.st_mode:o}" + (f", size {status.st_size}" if has_size else "")


def database_file(name: str | bytes | os.PathLike[str]) -> str:
    """The file that `sqlite3.connect` opens, or nothing."""
    path = os.fsdecode(name)
    if path.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        path = "" if "mode=memory" in path else unquote(urlsplit(path).path)
    return "" if path == ":memory:" else path


def listing(path: str) -> str:
    try:
        names = sorted(set(listdir(path)) - {"__pycache__"})
    except (OSError, ValueError):
        return "absent"
    return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()[:32]
