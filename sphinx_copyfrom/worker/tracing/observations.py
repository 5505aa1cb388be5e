"""Describe a path or a folder. Shared, since the worker and the cache must agree exactly."""

from __future__ import annotations

import hashlib
import os
import stat
from os import listdir, readlink
from os import stat as real_stat  # these are bound before the recorder wraps them


def presence(path: str) -> str:
    """What `os.path.exists`, `isdir` and `getsize` would say, and where a link leads."""
    try:
        return f"{_kind(path)} at {readlink(path)}"
    except (OSError, ValueError):
        return _kind(path)


def _kind(path: str) -> str:
    try:
        status = real_stat(path)
    except (OSError, ValueError):
        return "absent"
    if stat.S_ISREG(status.st_mode):
        # No size for source files: editing a comment must not invalidate results.
        return "file" if path.endswith(".py") else f"file of {status.st_size}"
    return "folder" if stat.S_ISDIR(status.st_mode) else "special"


def listing(path: str) -> str:
    try:
        names = sorted(set(listdir(path)) - {"__pycache__"})
    except (OSError, ValueError):
        return "absent"
    return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()[:32]
