"""The folders of the user's project. Examples may not change them, and the cache watches them."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .location import relative_path

_REPOSITORIES = (".git", ".hg")
_TOP_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "copyfrom.toml")


def project_folders(docs: Path, path: Iterable[str]) -> list[str]:
    """The project of the docs, and then that of each entry of `path` that lies elsewhere."""
    entries = [Path(entry) for entry in path if "-packages" not in entry]
    found = [_project_of(docs, entries)]
    for entry in entries:
        if entry.is_dir() and not _is_shared(entry) and not any(map(entry.is_relative_to, found)):
            found.append(_project_of(entry, []))
    return list(map(str, found))


def _project_of(folder: Path, entries: list[Path]) -> Path:
    """Its repository, or else the widest folder that something suggests."""
    above = [parent for parent in (folder, *folder.parents) if not _is_shared(parent)]

    def nearest_with(*names: str) -> list[Path]:
        return [parent for parent in above if any((parent / n).exists() for n in names)][:1]

    if repository := nearest_with(*_REPOSITORIES):
        return repository[0]
    guesses = [guess for name in _TOP_FILES for guess in nearest_with(name)]
    guesses += [parent.parent for parent in above[:2] if parent.name.lower() in ("doc", "docs")]
    guesses += [p for p in above[:2] if any(p in (entry, entry.parent) for entry in entries)]
    return min(
        [folder, *(guess for guess in guesses if guess in above)], key=lambda p: len(p.parts)
    )


def _is_shared(folder: Path) -> bool:
    """Such a folder holds much besides one project, even if it is a repository."""
    shared = (os.path.expanduser("~"), tempfile.gettempdir(), "/tmp", "/dev/shm")
    return any(Path(other).is_relative_to(folder) for other in shared) or folder == folder.parent


def skip_names(files: Iterable[str], docs: Path) -> set[str]:
    """What `skip` may call these pages. One outside the docs has its name in the project too."""
    top = Path(project_folders(docs, ())[0])
    return {
        relative_path(file, folder)
        for file in files
        for folder in ((docs,) if Path(file).is_relative_to(docs) else (docs, top))
    }
