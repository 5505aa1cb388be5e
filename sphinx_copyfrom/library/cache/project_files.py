"""Watch all the files of the project, since C code and other programs read them unseen.

A result is stored with a snapshot of the files. It holds until one of them changes, unless another
rule accounts for that file: Python source has the rule by function, and pages are read anew.
"""

import os
import stat
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from ...core.errors import CheckError
from ...core.git import git
from ...worker.generated import POSSIBLE_OUTPUT, USUAL_OUTPUT, is_tool_folder
from .anchors import Anchors
from .files import Files, is_native
from .store import Store, digest

# A snapshot covers one of these two scopes, or else the generated files and folders of one name.
DATA, EVERYTHING = "<data>", "<everything>"
_ACCOUNTED_FOR = (
    ".py",
    ".pyi",
    ".rst",
    ".md",
    ".markdown",
    ".ipynb",
    ".po",
    ".pot",
    "copyfrom.toml",
)
# Data sets would take too long to read, so these are compared by their size and time.
_LARGE_FILE_BYTES, _CROWDED_FOLDER = 20_000_000, 2_000


class ProjectFiles:
    def __init__(
        self, store: Store, files: Files, anchors: Anchors, folders: Sequence[str]
    ) -> None:
        self._store, self._files, self._anchors, self._folders = store, files, anchors, folders
        self._generated: dict[str, list[str]] = {}  # by name
        self._crowded: set[str] = set()
        self._snapshot = cache(self._take_snapshot)
        self._holds: dict[tuple[str, str], bool] = {}
        # Remembered, since another command may not know them.
        self._known = {kind: set(store.get(kind) or ()) for kind in ("pages", "outputs")}

    def note_pages(self, paths: Iterable[str]) -> None:
        self._note("pages", (path for path in paths if not path.endswith(_ACCOUNTED_FOR)))

    def note_outputs(self, paths: Iterable[str]) -> None:
        """Files and folders that a check, a build or a job writes."""
        inside = tuple(os.path.join(folder, "") for folder in self._folders)
        self._note("outputs", (p for p in map(os.path.abspath, paths) if p.startswith(inside)))

    def _note(self, kind: str, paths: Iterable[str]) -> None:
        if new := set(map(self._anchors.shorten, paths)) - self._known[kind]:
            self._known[kind] |= new
            self._store.put(kind, sorted(self._known[kind]))

    def look(self) -> None:
        """Call this before any job starts, or a file that goes meanwhile would never be missed."""
        self.note_outputs([*self._streams(), tempfile.gettempdir()])
        self.repository_state("commit")

    def key(self, scope: str) -> str:
        """Store a snapshot."""
        key = digest(self._snapshot(scope))
        if self._holds.get((scope, key)) is None:
            self._holds[scope, key] = True
            self._store.put(key, self._snapshot(scope))
        return key

    def holds(self, scope: str, key: str) -> bool:
        if (scope, key) not in self._holds:
            old, new = self._store.get(key), self._snapshot(scope)
            changed = {path for path, _ in dict(old or {}).items() ^ new.items()}
            changed -= self._known["pages"] if scope == DATA else set()
            self._holds[scope, key] = old is not None and all(map(self._is_output, changed))
        return self._holds[scope, key]

    def repository_state(self, part: str) -> str:
        """The "tags", or the "commit" and its branch."""
        return self._repository_states[part]

    @cached_property
    def _repository_states(self) -> dict[str, str]:
        questions = {
            "tags": ("show-ref", "--tags"),
            "commit": ("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
        }
        return {
            part: digest([_ask_git(folder, *question) for folder in self._folders])
            for part, question in questions.items()
        }

    def _is_output(self, short_path: str) -> bool:
        path = Path(short_path)
        return not self._known["outputs"].isdisjoint(map(str, (path, *path.parents)))

    def _take_snapshot(self, scope: str) -> dict[str, str]:
        paths = self._paths
        if scope == DATA:
            paths = [path for path in paths if not path.endswith(_ACCOUNTED_FOR)]
        elif scope != EVERYTHING:
            paths = [path for top in self._generated.get(scope, ()) for path in _below(top)]
        return {self._anchors.shorten(path): self._state(path) for path in paths}

    def _state(self, path: str) -> str:
        link = ""
        with suppress(OSError):
            link = self._anchors.shorten(os.readlink(path))
        try:
            status = os.stat(path)
        except OSError:
            return f"nothing at {link}"
        if not stat.S_ISREG(status.st_mode):
            content = ""
        elif not self._files.predates_check(path):  # a job may have seen either version
            content = f"changed during the check of {self._files.began_ns}"
        elif status.st_size > _LARGE_FILE_BYTES or os.path.dirname(path) in self._crowded:
            content = f"{status.st_size} {status.st_mtime_ns}"
        else:
            content = self._files.hash(path)
        return f"{status.st_mode:o} {content} {link}"

    @cached_property
    def _paths(self) -> list[str]:
        """Each file, link and empty folder that no tool generated."""
        followed = set(map(os.path.realpath, self._folders))
        return [path for top in self._folders for path in self._walk(top, _Git(top), followed)]

    def _walk(self, folder: str, repository: "_Git", followed: set[str]) -> Iterator[str]:
        entries = _entries(folder)
        if len(entries) > _CROWDED_FOLDER:
            self._crowded.add(folder)
        if not entries:
            yield folder
        for entry in entries:
            if repository.is_generated(entry):
                self._generated.setdefault(entry.name, []).append(entry.path)
                if entry.name == "build":  # only on Linux do we see which libraries a job loads
                    yield from filter(is_native, _below(entry.path))
                continue
            if entry.is_symlink() or not entry.is_dir():
                yield entry.path
            if os.path.isdir(entry) and (not entry.is_symlink() or _follows(entry, followed)):
                yield from self._walk(entry.path, repository, followed)

    def _streams(self) -> Iterator[str]:
        """The files to which the shell sends our output."""
        paths = self._paths
        for descriptor in (1, 2):
            with suppress(OSError):
                if stat.S_ISREG((stream := os.fstat(descriptor)).st_mode):
                    yield from (path for path in paths if _is_same_file(path, stream))


class _Git:
    """What git says of a folder's files. It is asked only if a name leaves doubt."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def is_generated(self, entry: os.DirEntry[str]) -> bool:
        if entry.name in (".git", "__pycache__"):
            return True
        if USUAL_OUTPUT.fullmatch(entry.name) or (
            os.path.isdir(entry) and is_tool_folder(entry.path)
        ):
            return entry.path not in self._tracked
        return bool(POSSIBLE_OUTPUT.fullmatch(entry.name)) and any(
            str(path) in self._ignored for path in (entry.path, *Path(entry).parents)
        )

    @cached_property
    def _tracked(self) -> set[str]:
        """With the folders that hold them."""
        found: set[str] = set()
        for path in self._list():
            while path not in found and len(path) > len(self._folder):
                found.add(path)
                path = os.path.dirname(path)
        return found

    @cached_property
    def _ignored(self) -> set[str]:
        return set(self._list("--others", "--ignored", "--exclude-standard", "--directory"))

    def _list(self, *flags: str) -> Iterator[str]:
        for name in filter(None, _ask_git(self._folder, "ls-files", "-z", *flags).split("\0")):
            yield os.path.normpath(os.path.join(self._folder, name))


def _ask_git(folder: str, *arguments: str) -> str:
    with suppress(CheckError):
        if os.path.exists(os.path.join(folder, ".git")):
            return git(Path(folder), *arguments)
    return ""


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []


def _below(top: str) -> Iterator[str]:
    """The files of a generated folder, without those of the tools' own folders in it."""
    if not os.path.isdir(top):
        yield top
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = sorted(s for s in subfolders if not is_tool_folder(os.path.join(folder, s)))
        yield from (os.path.join(folder, name) for name in sorted(files))


def _follows(link: os.DirEntry[str], followed: set[str]) -> bool:
    """Whether a link leads to a folder that the walk has not seen, and that is not above one."""
    target = Path(link).resolve()
    if any(target.is_relative_to(seen) or Path(seen).is_relative_to(target) for seen in followed):
        return False
    followed.add(str(target))
    return True


def _is_same_file(path: str, other: os.stat_result) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.stat(path), other)
    return False
