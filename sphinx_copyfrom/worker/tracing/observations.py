"""What a path or a folder looks like. The worker and the cache must see them the same way."""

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
        # Source is judged by what it means, which its size does not tell.
        return "file" if path.endswith(".py") else f"file of {status.st_size}"
    return "folder" if stat.S_ISDIR(status.st_mode) else "special"


def listing(path: str) -> str:
    try:
        names = sorted(set(listdir(path)) - {"__pycache__"})
    except (OSError, ValueError):
        return "absent"
    return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()[:32]
