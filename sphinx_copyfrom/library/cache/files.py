"""Hash and list files. A file is hashed again only if its `stat` result changed."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from ...worker.processes.file_times import change_time_ns
from .store import Store

_NATIVE = re.compile(r"\.(so(\.\d+)*|pyd|dll|dylib)$")
_NEVER_WALKED = {"__pycache__", "node_modules", "site-packages"}
_CLOCK_TICK_SECONDS = 0.02  # a file's timestamp can lag the clock by this much
_COARSE_TICK_NS = 2 * 10**9  # on file systems that keep whole seconds
_MAX_HASHES = 200_000
_KEY = "file hashes"


def is_native(name: str) -> bool:
    return bool(_NATIVE.search(name))


def is_module(name: str) -> bool:
    return name.endswith((".py", ".pyc")) or is_native(name)


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def hash_file(path: str | os.PathLike[str]) -> str | None:
    """None if it cannot be read."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    return None


class Files:
    """Hashes and listings are computed once, and reused for the rest of the check."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.began_ns = time.time_ns()
        time.sleep(_CLOCK_TICK_SECONDS)  # so any later write has a timestamp after `began_ns`
        known = store.get(_KEY)
        self._known: dict[str, list[str]] = known if isinstance(known, dict) else {}
        self._has_new_hashes = False
        self._hashes: dict[str, str] = {}
        self._walks: dict[str, list[str]] = {}

    def hash(self, path: str) -> str:
        if path not in self._hashes:
            self._hashes[path] = self._hash(path)
        return self._hashes[path]

    def _hash(self, path: str) -> str:
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return "no file"
            changed = change_time_ns(path, status)
        except (OSError, ValueError):
            return "no file"
        stamp = f"{status.st_size} {status.st_mtime_ns} {changed} {status.st_ino}"
        if path in self._known and self._known[path][0] == stamp:
            return self._known[path][1]
        if (value := hash_file(path)) is None:
            return "no file"
        if self.predates_check(path):
            self._known[path], self._has_new_hashes = [stamp, value], True
        return value

    def predates_check(self, path: str) -> bool:
        """Whether the file last changed before this check. If not, a job may have seen either."""
        try:
            statuses = os.stat(path), os.lstat(path)
        except (OSError, ValueError):
            return True
        changed = max(change_time_ns(path, status) for status in statuses)
        return changed + (0 if changed % 10**9 else _COARSE_TICK_NS) < self.began_ns

    def below(self, root: str, wanted: Callable[[str], bool]) -> list[str]:
        """The files in a folder and its subfolders; for a file, itself."""
        if root not in self._walks:
            self._walks[root] = sorted(_walk(root, set())) if os.path.isdir(root) else [root]
        return [path for path in self._walks[root] if wanted(path)]

    def save(self) -> None:
        if self._has_new_hashes:
            is_full = len(self._known) > max(_MAX_HASHES, 2 * len(self._hashes))
            kept = {p: v for p, v in self._known.items() if p in self._hashes or not is_full}
            self._store.put(_KEY, kept)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [e for e in entries if e.name[0] != "." and e.name not in _NEVER_WALKED]
    except OSError:
        return []


def _walk(folder: str, followed: set[str]) -> Iterator[str]:
    for entry in _entries(folder):
        if not os.path.isdir(entry) if entry.is_symlink() else not entry.is_dir():
            yield entry.path
        elif not entry.is_symlink():
            yield from _walk(entry.path, followed)
        elif (target := os.path.realpath(entry)) not in followed:
            followed.add(target)
            yield from _walk(entry.path, followed)


def importable(folder: str) -> list[str]:
    """A file for each name that can be imported from this entry of `sys.path`."""
    if os.path.isfile(folder):
        return [folder]
    found = []
    for entry in _entries(folder):
        if is_module(entry.name):
            found.append(entry.path)
        elif entry.name.isidentifier() and os.path.isdir(entry):
            marker = os.path.join(entry.path, "__init__.py")
            if os.path.exists(marker):
                found.append(marker)
            elif _holds_a_module(entry.path, depth=3):
                found.append(entry.path)
    return sorted(found)


def _holds_a_module(folder: str, depth: int) -> bool:
    return any(
        is_module(entry.name)
        or (depth > 1 and entry.name.isidentifier() and _holds_a_module(entry.path, depth - 1))
        for entry in _entries(folder)
    )
