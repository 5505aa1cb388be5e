"""A copy of the project for examples to start in. Each finds it as the project is."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

from ..generated import is_tool_folder
from ..processes.folder import remove_tree
from .paths import is_within, lend

_LARGEST_COPY_BYTES = 20_000_000


def copy_of(project: str, scratch: str) -> str:
    return os.path.join(scratch, "copy", os.path.basename(project))


def refresh(project: str, copy: str, only: str | None = None) -> None:
    """Undo what the last example did. Large files and folders such as `.git` are only linked.

    With `only`, so is all that lies outside that folder.
    """
    os.makedirs(copy, exist_ok=True)
    os.chmod(copy, 0o700)
    present = _entries(copy)
    for name, original in _entries(project).items():
        target, old = os.path.join(copy, name), present.pop(name, None)
        with suppress(OSError):  # the user may not read it, so neither may the example
            kind = _kind(original, copy)
            if only and not is_within(project, [only]):
                kind = "folder" if is_within(only, [original.path]) else "link"
            if old and not _is_intact(old, original, kind):
                _remove(old)
                old = None
            if kind == "folder":
                refresh(original.path, target, only)
            elif not old:
                (shutil.copy2 if kind == "file" else lend)(original.path, target)
    for added in present.values():
        with suppress(OSError):
            _remove(added)


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return {entry.name: entry for entry in entries if entry.name != "__pycache__"}


def _kind(original: os.DirEntry[str], copy: str) -> str:
    if original.is_dir(follow_symlinks=False):
        is_linked = is_tool_folder(original.path) or is_within(copy, [original.path])
        return "link" if is_linked else "folder"
    is_file = original.is_file(follow_symlinks=False)
    return "file" if is_file and original.stat().st_size <= _LARGEST_COPY_BYTES else "link"


def _is_intact(old: os.DirEntry[str], original: os.DirEntry[str], kind: str) -> bool:
    if old.is_symlink():
        return kind == "link" and os.readlink(old) == original.path
    if kind != "file":
        return kind == "folder" and old.is_dir()
    ours, theirs = old.stat(), original.stat()
    return all(
        getattr(ours, f) == getattr(theirs, f) for f in ("st_mode", "st_size", "st_mtime_ns")
    )


def _remove(entry: os.DirEntry[str]) -> None:
    if entry.is_dir(follow_symlinks=False):
        os.chmod(entry, 0o700)
        remove_tree(entry.path)
    else:
        os.unlink(entry)
