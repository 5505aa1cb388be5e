"""Find what changed in a source file since a result was stored.

A file's text is stored with the result, so nothing is parsed until the file changes.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .files import Files, hash_bytes
from .fingerprints import Fingerprints, fingerprints
from .store import Store


@dataclass(frozen=True)
class SourceChange:
    """An edit that did not change module-level code."""

    with_new_examples: set[str]  # the names of the functions whose docstrings changed
    functions: list[tuple[int, int]]  # line ranges of changed functions, in the old text
    moved: list[tuple[int, int]]  # and of those whose line numbers changed


class Sources:
    def __init__(self, store: Store, files: Files) -> None:
        self._store, self._files = store, files
        self._kept: set[str] = set()
        self.change = cache(self._change)

    def keep(self, path: str) -> str:
        """Store the file's text, and return its hash."""
        file_hash = self._files.hash(path)
        if file_hash not in self._kept:
            self._kept.add(file_hash)
            if not self._store.has(f"text {file_hash}") and (data := self._read(path)) is not None:
                self._store.put(f"text {file_hash}", data.decode("latin-1"))
        return file_hash

    def _change(self, path: str, old_hash: str) -> SourceChange | None:
        """None if module-level code changed, or if the versions cannot be compared."""
        new = self._fingerprints(self._files.hash(path), lambda: self._read(path))
        old = new and self._fingerprints(old_hash, lambda: self._kept_text(old_hash))
        if not old or not new or old["skeleton"] != new["skeleton"]:
            return None
        docstrings = zip(old["docstrings"], new["docstrings"], strict=False)
        return SourceChange(
            {was[0] for was, now in docstrings if tuple(was) != tuple(now)},
            _differing(old["functions"], new["functions"]),
            _differing(old["positions"], new["positions"]),
        )

    def hands_on(self, path: str, old_hash: str, lines: list[int], names: Collection[str]) -> bool:
        """Whether the code that starts at these lines uses one of the names as a value."""
        is_same = self._files.hash(path) == old_hash
        text = self._read(path) if is_same else self._kept_text(old_hash)
        if text is not None and not any(name.encode() in text for name in names):
            return False
        found = self._fingerprints(old_hash, lambda: text)
        return found is None or any(
            any(name in values for name in names) and any(first <= line <= last for line in lines)
            for first, last, values in found["values"]
        )

    def _fingerprints(
        self, file_hash: str, read: Callable[[], bytes | None]
    ) -> Fingerprints | None:
        found: Fingerprints | None = self._store.get(f"fingerprints {file_hash}")
        if found is None and (data := read()) is not None and (found := fingerprints(data)):
            self._store.put(f"fingerprints {file_hash}", found)
        return found

    def _kept_text(self, file_hash: str) -> bytes | None:
        text: str | None = self._store.get(f"text {file_hash}")
        return None if text is None else text.encode("latin-1")

    def _read(self, path: str) -> bytes | None:
        with suppress(OSError):
            data = Path(path).read_bytes()
            return data if hash_bytes(data) == self._files.hash(path) else None
        return None


def _differing(
    old: list[tuple[int, int, str]], new: list[tuple[int, int, str]]
) -> list[tuple[int, int]]:
    return [(was[0], was[1]) for was, now in zip(old, new, strict=True) if was[2] != now[2]]
