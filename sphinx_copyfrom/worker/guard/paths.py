"""Small operations on paths that the parts of the guard share."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress

SMALL_FILE_BYTES = 1_000_000


def is_within(path: str, folders: Iterable[str]) -> bool:
    """Whether the path is one of the folders, or lies below one. Links are not followed."""
    inside = os.path.normcase(os.path.join(path, ""))
    return any(inside.startswith(os.path.normcase(os.path.join(f, ""))) for f in folders)


def lend(source: str, target: str) -> None:
    """Make `source` readable at `target`, without the cost of a copy."""
    try:
        os.symlink(source, target)
    except OSError:  # Windows allows links only in its developer mode
        with suppress(OSError):
            if os.path.getsize(source) <= SMALL_FILE_BYTES:
                shutil.copy2(source, target)
