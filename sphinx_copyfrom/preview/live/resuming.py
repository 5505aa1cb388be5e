"""Keep Sphinx's work from one run of the server to the next, and tell whether it still holds."""

import json
import os
import shutil
import site
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ...library.cache.store import digest
from .. import user_cache

_RECORD = "files.json"
_MOST_PROJECTS = 5
_OURS = Path(__file__).parents[2]


@contextmanager
def kept_folder(*identity: object) -> Iterator[Path | None]:
    """None if another server has it, or if it cannot be made.

    It is not in the project's cache, where Sphinx might take a copied file for a page.
    """
    with ExitStack() as stack:
        folder: Path | None = None
        with suppress(OSError, RuntimeError):  # a lock that is taken raises an OSError too
            home = user_cache() / "serve"
            home.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_lock(own := home / digest(sys.executable, *identity)))
            folder = own
            _prune(home)
        yield folder
        if folder and not (folder / _RECORD).exists():
            shutil.rmtree(folder, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), blocking=False)


def _prune(home: Path) -> None:
    folders = sorted(filter(Path.is_dir, home.iterdir()), key=os.path.getmtime, reverse=True)
    for old in folders[_MOST_PROJECTS:]:
        with suppress(OSError), _lock(old):
            shutil.rmtree(old, ignore_errors=True)


def record_files(work: Path, setup: Iterable[str], inputs: Iterable[str]) -> None:
    """If one of `setup` changes, all pages must be read again. One of `inputs` concerns only some.

    A folder stands for all the files in it.
    """
    record = {
        "installed": _installed(),
        "setup": {path: _stamp(path) for path in setup},
        "inputs": {path: _stamp(path) for path in inputs},
    }
    (work / _RECORD).write_text(json.dumps(record), encoding="utf-8")


def resume(work: Path) -> set[str]:
    """The inputs that have changed since `record_files`. Work that cannot be trusted is removed."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        record = json.loads((work / _RECORD).read_bytes())
        if record["installed"] == _installed() and not _changed(record["setup"]):
            return _changed(record["inputs"])
    shutil.rmtree(work, ignore_errors=True)
    return set()


def _changed(stamps: dict[str, str]) -> set[str]:
    return {path for path, stamp in stamps.items() if _stamp(path) != stamp}


def _stamp(path: str) -> str:
    files = sorted(Path(path).rglob("*")) if os.path.isdir(path) else [Path(path)]
    found = []
    for file in (file for file in files if "__pycache__" not in file.parts):
        with suppress(OSError):
            status = file.stat()
            found += [] if file.is_dir() else [(str(file), status.st_mtime_ns, status.st_size)]
    return digest(found)


def _installed() -> str:
    """Installing or upgrading a package changes a name in one of these folders."""
    names = [
        sorted(os.listdir(folder)) for folder in site.getsitepackages() if os.path.isdir(folder)
    ]
    return digest(names, _stamp(str(_OURS)))
