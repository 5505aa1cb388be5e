"""Places in files."""

import os
from dataclasses import dataclass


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
    name = os.fspath(path).removeprefix(os.path.join(os.getcwd(), ""))
    return name if os.path.isabs(name) else name.replace(os.sep, "/")  # the same on every system
