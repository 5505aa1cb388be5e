"""Places in files."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path


@dataclass(frozen=True, order=True)
class Location:
    """Lines and columns count from 1, and 0 means unknown. The end is just past the text.

    With no file, `path` is a dotted name and `line` is 0.
    """

    path: str
    line: int
    column: int = 0
    end_line: int = 0
    end_column: int = 0

    def __str__(self) -> str:
        return f"{display_path(self.path)}:{self.line}" if self.line else self.path


NOWHERE = Location("", 0)


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str]) -> str:
    """With slashes. It stays absolute if it is on another drive than `start`."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return os.path.abspath(path).replace(os.sep, "/")


def display_path(path: str | os.PathLike[str]) -> str:
    """Relative to the working folder where it lies inside it, and else as it is."""
    here = os.getcwd()
    name = _spelt_from(here, os.fspath(path)).removeprefix(os.path.join(here, ""))
    return name if os.path.isabs(name) else name.replace(os.sep, "/")  # the same on every system


def absolute_path(path: str | os.PathLike[str]) -> str:
    """Like `os.path.abspath`, but a file in the working folder has one spelling.

    A shell's `$PWD` may lead there through a symbolic link. No other link is followed.
    """
    return _spelt_from(os.getcwd(), os.path.abspath(path))


@lru_cache(maxsize=4096)
def _spelt_from(here: str, path: str) -> str:
    if path.startswith(os.path.join(here, "")) or not os.path.isabs(path):
        return path
    real_here = os.path.realpath(here)
    for folder in (*reversed(Path(path).parents), Path(path)):
        if os.path.isdir(folder) and (real := folder.resolve()).is_relative_to(real_here):
            return str(here / real.relative_to(real_here) / Path(path).relative_to(folder))
    return path
