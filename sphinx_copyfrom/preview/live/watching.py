"""Watch for saved files. The set of watched folders grows as the build finds more inputs."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import watchfiles

from ...core.globs import across_folders, matches_path
from ...library.cache.files import hash_file, is_module

_SKIPPED_FOLDERS = {"__pycache__", "_build", "node_modules", "site-packages"}
_TEMP_FILES = ("~", "#", ".log", ".pyc", ".swp", ".swx", ".tmp", "___jb_tmp___", "___jb_old___")
_MAX_REPEATS = 2

_State = tuple[int, int, int]


@dataclass(frozen=True)
class WatchedPaths:
    """What to watch. Symlinks in these paths must be resolved already."""

    trees: frozenset[str] = frozenset()  # folders in which every file is watched
    code: frozenset[str] = frozenset()  # folders in which only modules are watched
    files: frozenset[str] = frozenset()
    excluded: frozenset[str] = frozenset()

    def __or__(self, other: Self) -> "WatchedPaths":
        return WatchedPaths(
            **{name: paths | vars(other)[name] for name, paths in vars(self).items()}
        )


class Watcher:
    """Calls `changed`, from its own thread, with the paths whose files changed."""

    def __init__(
        self,
        sources: WatchedPaths,
        ignored: Sequence[str],
        changed: Callable[[set[str]], object],
        may_be_output: Callable[[str], bool] = lambda _: True,
    ) -> None:
        self._may_be_output = may_be_output
        self._sources, self._ignored, self._changed = sources, across_folders(ignored), changed
        self._since: int | None = None
        self._interrupt, self._stopped = threading.Event(), False
        self._contents: dict[str, tuple[str | None, int]] = {}
        self._scanned = sources
        self._linked: set[str] = set()  # symlinks, and the files and folders that they lead to
        self._targets: set[str] = set()  # the files that watched symlinks lead to
        self._folders, self._states = self._scan(sources)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def add(self, sources: WatchedPaths, since: int) -> None:
        """Watch more. A newly watched file counts as changed if written after `since` (in ns)."""
        if self._sources | sources != self._sources:
            self._sources, self._since = self._sources | sources, since
            self._interrupt.set()

    def stop(self) -> None:
        self._stopped = True
        self._interrupt.set()
        self._thread.join()

    def _run(self) -> None:
        polling = None
        while not self._stopped:
            self._interrupt.clear()
            try:
                if not self._stopped:
                    self._watch(polling)
            except FileNotFoundError:
                self._rescan()
            except (OSError, RuntimeError):  # the system has run out of watches
                if polling:
                    raise
                polling = True

    def _watch(self, polling: bool | None) -> None:
        """Report changes, and return when the set of watched folders changes."""
        folders = self._folders
        batches = watchfiles.watch(
            # The system would report a folder that has two names under only one of them.
            *{os.path.realpath(f) if f in self._linked else f for f in folders},
            watch_filter=None,
            debounce=100,
            step=10,
            stop_event=self._interrupt,
            rust_timeout=100,
            yield_on_timeout=True,
            force_polling=polling,
            recursive=False,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            paths = {path for _, path in batch}
            # The first scan finds what happened before the watch began.
            if not number or any(map(self._needs_scan, paths)):
                self._rescan()
                if self._folders != folders or (number and paths & folders.keys()):
                    return
            else:
                self._compare({path: _state(path) for path in paths if self._is_watched(path)})

    def _needs_scan(self, path: str) -> bool:
        """Whether a change of this path may also change files of other names."""
        if path in self._folders or os.path.isdir(path):
            return True
        is_in_linked_folder = os.path.dirname(path) in self._linked and self._is_watched(path)
        return is_in_linked_folder or path in self._linked or os.path.islink(path)

    def _rescan(self) -> None:
        before, self._scanned = self._scanned, self._sources
        self._folders, states = self._scan(self._scanned)
        if before != self._scanned and self._since:
            for path, state in states.items():
                if state[0] < self._since:
                    self._states.setdefault(path, state)
        self._compare({path: states.get(path) for path in states.keys() | self._states.keys()})

    def _compare(self, states: dict[str, _State | None]) -> None:
        changed = set()
        for path, state in states.items():
            if state != self._states.pop(path, None) and self._should_report(path):
                changed.add(path)
            if state:
                self._states[path] = state
        if changed:
            self._changed(changed)

    def _should_report(self, path: str) -> bool:
        """False if the build keeps rewriting a file unchanged, which would never end."""
        content = hash_file(path)
        last, repeats = self._contents.get(path, ("", 0))
        is_repeat = content == last and self._may_be_output(path)
        self._contents[path] = content, repeats + 1 if is_repeat else 0
        return self._contents[path][1] < _MAX_REPEATS

    def _is_watched(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if self._is_ignored(path):
            return False
        if path in self._scanned.files or path in self._targets:
            return True
        if name.startswith(".") or name.endswith(_TEMP_FILES) or folder not in self._folders:
            return False
        return self._folders[folder] == "all" or (
            self._folders[folder] == "modules" and is_module(name)
        )

    def _is_ignored(self, path: str) -> bool:
        return path in self._scanned.excluded or matches_path(path, self._ignored)

    def _scan(self, sources: WatchedPaths) -> tuple[dict[str, str], dict[str, _State]]:
        """A file behind a symlink is watched under both names: Sphinx knows it by either."""
        folders: dict[str, str] = {}
        files, self._linked, self._targets = set(sources.files), set(), set()
        for roots, kind in ((sources.code, "modules"), (sources.trees, "all")):
            for folder, real, names in self._walk(roots, packages_only=kind == "modules"):
                for place in {folder, real}:
                    folders[place] = kind
                    files.update(os.path.join(place, name) for name in names)
                if real != folder:
                    self._linked |= {folder, real}
        self._folders = folders
        files = set(filter(self._is_watched, files))
        links = set(filter(os.path.islink, files))
        self._targets = set(map(os.path.realpath, links))
        self._linked |= links | self._targets
        files -= {link for link in links if self._is_ignored(os.path.realpath(link))}
        named = {os.path.dirname(file) for file in sources.files | self._targets}
        self._folders = dict.fromkeys(filter(os.path.isdir, named), "named") | folders
        states = {
            path: _state(path) for path in files | set(filter(self._is_watched, self._targets))
        }
        return self._folders, {path: state for path, state in states.items() if state}

    def _walk(
        self, roots: Iterable[str], packages_only: bool
    ) -> Iterator[tuple[str, str, list[str]]]:
        """Each folder, its real path and its files. It follows symlinks, as Sphinx does."""
        for root in roots:
            trails = {root: [root]}  # for each folder, the real paths of those that led to it
            for folder, children, names in os.walk(root, followlinks=True):
                trail = trails.pop(folder)
                for name in children:
                    child = os.path.join(folder, name)
                    if name[0] == "." or name in _SKIPPED_FOLDERS or self._is_ignored(child):
                        continue
                    real = os.path.realpath(child)
                    if not (
                        any(Path(place).is_relative_to(real) for place in trail)  # a loop
                        or self._is_ignored(real)
                        or os.path.exists(os.path.join(real, "pyvenv.cfg"))
                        or (packages_only and not os.path.exists(os.path.join(real, "__init__.py")))
                    ):
                        trails[child] = [*trail, real]
                children[:] = [name for name in children if os.path.join(folder, name) in trails]
                yield folder, trail[-1], names


def _state(path: str) -> _State | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
