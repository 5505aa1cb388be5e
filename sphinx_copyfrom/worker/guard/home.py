"""A stand-in for the home folder, in which jobs may write.

It starts as links to what the real one holds, so everything can be read. Before Python changes
something behind a link, the link is replaced: a file by a copy, and a folder by a folder of links.
The real files never change. New caches are kept in a folder of ours, and lent to the next check.
Whatever else a job changes is taken back.
"""

from __future__ import annotations

import os
import re
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .paths import SMALL_FILE_BYTES, is_within, lend
from .undoing import Changes

# Programs make their own folders in these.
_SHARED_FOLDERS = (".cache", ".config", ".local/share", ".local/state", "Library/Caches")
_NAMES_A_PLACE = re.compile(r"(^|_)HOME$|CACHE|CONFIG_?DIR$|^USERPROFILE$|APPDATA$")
_HOLDS_CACHES = re.compile(r"cache|data", re.IGNORECASE)
_HOLDS_SETTINGS = re.compile(
    r"auth|conf|credential|prefs|secret|setting|state|token|rc$|\.(cfg|ini|toml|ya?ml)$",
    re.IGNORECASE,
)
_LINKS_FOR_PROGRAMS = 3_000
_CROWDED_FOLDER = 300


class Home:
    def __init__(self, scratch: str) -> None:
        """Make this before `HOME` is changed."""
        self.path = os.path.join(scratch, "home")
        self.real = os.path.abspath(os.path.expanduser("~"))
        caches = os.environ.get("XDG_CACHE_HOME") or os.path.join(self.real, ".cache")
        self._kept = os.path.abspath(os.path.join(caches, "sphinx-copyfrom", "home"))
        self.changes = Changes(scratch)

    def create(self) -> None:
        self._fill(self.path, self.real, self._kept)
        for name in _SHARED_FOLDERS:
            self.make_own(os.path.join(self.path, os.path.normpath(name)))

    def move_in(self) -> None:
        """Point `HOME`, and the variables that name a cache inside it, at the stand-in."""
        for name, value in list(os.environ.items()):
            if _NAMES_A_PLACE.search(name) and self.real != "/" and is_within(value, [self.real]):
                os.environ[name] = self.path + value[len(self.real) :]
        os.environ["USERPROFILE" if os.name == "nt" else "HOME"] = self.path

    def make_own(self, path: str, *, large_files: bool = True) -> None:
        """Replace each of our links on the way to this path, which lies in the stand-in."""
        step = self.path
        with suppress(OSError), self._locked():
            for name in path[len(self.path) :].split(os.sep)[1:]:
                step = os.path.join(step, name)
                if not (source := self._source_of(step)):
                    continue
                draft = f"{step}.{os.getpid()}.draft"
                if os.path.isdir(source):
                    self._fill(draft, source)
                    os.unlink(step)
                    os.rename(draft, step)
                elif os.path.isfile(source) and (
                    large_files or os.path.getsize(source) <= SMALL_FILE_BYTES
                ):
                    shutil.copy2(source, draft)
                    os.replace(draft, step)

    def make_subfolders_own(self, folder: str) -> None:
        """For code that lists a folder, since `os.walk` does not follow links."""
        self.make_own(folder)
        for subfolder in _subfolders(folder):
            self.make_own(subfolder)

    def prepare_for_programs(self) -> None:
        """We do not see what another program writes, so replace the likeliest links beforehand."""
        waiting = deque(f for f in _subfolders(self.path) if os.path.basename(f)[0] == ".")
        links = 0
        while waiting and links < _LINKS_FOR_PROGRAMS:
            folder = waiting.popleft()
            with suppress(OSError):
                if (entries := len(os.listdir(folder))) <= _CROWDED_FOLDER:
                    links += entries
                    self.make_own(folder)
                    waiting += _subfolders(folder)

    def is_cache(self, path: str) -> bool:
        return _is_cache(os.path.relpath(path, self.path))

    def keep_caches(self) -> None:
        self.changes.restore()
        for folder, subfolders, files in os.walk(self.path):
            links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
            for path in (os.path.join(folder, name) for name in files + links):
                name = os.path.relpath(path, self.path)
                is_new = not self._source_of(path) and not os.path.lexists(f"{self.real}/{name}")
                if is_new and _is_cache(name):
                    with suppress(OSError):
                        kept = os.path.join(self._kept, name)
                        os.makedirs(os.path.dirname(kept), mode=0o700, exist_ok=True)
                        os.replace(shutil.move(path, f"{kept}.{os.getpid()}.draft"), kept)

    def _source_of(self, path: str) -> str | None:
        """Where a link of ours leads. A link that a job made itself ends in another name."""
        with suppress(OSError):
            source = os.readlink(path)
            if is_within(source, [self.real, self._kept]) and not is_within(source, [self.path]):
                return source if os.path.basename(source) == os.path.basename(path) else None
        return None

    def _fill(self, folder: str, *sources: str) -> None:
        """Make a folder that shows what the sources hold. Of two files, the first one is shown."""
        os.mkdir(folder)
        found: dict[str, list[str]] = {}
        for source in sources:
            with suppress(OSError):
                for name in os.listdir(source):
                    found.setdefault(name, []).append(os.path.join(source, name))
        for name, paths in found.items():
            if len(paths) > 1 and os.path.isdir(paths[0]):
                self._fill(os.path.join(folder, name), *paths)
            else:
                lend(paths[0], os.path.join(folder, name))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Jobs that run side by side share the stand-in. On Windows each has its own."""
        if os.name == "nt":
            yield
            return
        import fcntl

        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def _subfolders(folder: str) -> list[str]:
    with suppress(OSError):
        paths = (os.path.join(folder, name) for name in sorted(os.listdir(folder)))
        return list(filter(os.path.isdir, paths))
    return []


def _is_cache(name: str) -> bool:
    """Other files are not kept, since what one check left behind would change the next one."""
    folder = os.path.dirname(name)
    is_hidden = folder.startswith(".")
    return bool(_HOLDS_CACHES.search(folder)) or (is_hidden and not _HOLDS_SETTINGS.search(name))
