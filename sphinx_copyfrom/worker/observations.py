"""What a path or a folder looks like. The worker and the cache must see them the same way."""

from __future__ import annotations

import hashlib
import os
import stat
from os import listdir
from os import stat as real_stat  # bound before the recorder wraps it


def presence(path: str) -> str:
    """What `os.path.exists`, `isdir` and `getsize` would say."""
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
