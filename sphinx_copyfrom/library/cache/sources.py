"""Find what changed in a source file since a result was stored.

A file's text is stored with the result, so nothing is parsed until the file changes.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .files import Files, hash_bytes
from .outlines import Outline, outline
from .store import Store


@dataclass(frozen=True)
class SourceChange:
    """An edit that did not change module-level code."""

    docstrings_changed: bool
    functions: list[tuple[int, int]]  # line ranges of changed functions, in the old text


class Sources:
    def __init__(self, store: Store, files: Files) -> None:
        self._store, self._files = store, files
        self._kept: set[str] = set()
        self._changes: dict[tuple[str, str], SourceChange | None] = {}

    def keep(self, path: str) -> str:
        """Store the file's text, and return its hash."""
        file_hash = self._files.hash(path)
        if file_hash not in self._kept:
            self._kept.add(file_hash)
            if not self._store.has(f"text {file_hash}") and (data := self._read(path)) is not None:
                self._store.put(f"text {file_hash}", data.decode("latin-1"))
        return file_hash

    def change(self, path: str, old_hash: str) -> SourceChange | None:
        """None if module-level code changed, or if the versions cannot be compared."""
        if (path, old_hash) not in self._changes:
            self._changes[path, old_hash] = self._compare(path, old_hash)
        return self._changes[path, old_hash]

    def _compare(self, path: str, old_hash: str) -> SourceChange | None:
        new = self._outline(self._files.hash(path), lambda: self._read(path))
        old = new and self._outline(old_hash, lambda: self._kept_text(old_hash))
        if not old or not new or old["skeleton"] != new["skeleton"]:
            return None
        pairs = zip(old["functions"], new["functions"], strict=True)
        changed = [(was[0], was[1]) for was, now in pairs if was[2] != now[2]]
        return SourceChange(old["docstrings"] != new["docstrings"], changed)

    def _outline(self, file_hash: str, read: Callable[[], bytes | None]) -> Outline | None:
        found: Outline | None = self._store.get(f"outline {file_hash}")
        if found is None and (data := read()) is not None and (found := outline(data)):
            self._store.put(f"outline {file_hash}", found)
        return found

    def _kept_text(self, file_hash: str) -> bytes | None:
        text: str | None = self._store.get(f"text {file_hash}")
        return None if text is None else text.encode("latin-1")

    def _read(self, path: str) -> bytes | None:
        with suppress(OSError):
            data = Path(path).read_bytes()
            return data if hash_bytes(data) == self._files.hash(path) else None
        return None
