"""Make paths relative to the project or home folder, so that a cache survives a move."""

import os
from collections.abc import Callable
from typing import Any

_PROJECT, _HOME = "<project>", "<home>"
_NESTED = (dict, list, tuple)


class Anchors:
    def __init__(self, project: str, home: str | None) -> None:
        self.project = project.rstrip(os.sep)
        named = {_PROJECT: self.project, _HOME: (home or "").rstrip(os.sep)}
        # Longest first, since the project is usually inside the home folder.
        self._anchors = sorted(((n, f) for n, f in named.items() if f), key=lambda a: -len(a[1]))

    def shorten(self, path: str) -> str:
        for name, folder in self._anchors:
            if path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", os.sep):
                return name + path[len(folder) :]
        return path

    def expand(self, path: str) -> str:
        for name, folder in self._anchors:
            if path.startswith(name):
                return folder + path[len(name) :]
        return path

    def shorten_within(self, text: str) -> str:
        """Shorten paths anywhere in a text. `expand` cannot undo this."""
        for name, folder in self._anchors:
            text = text.replace(folder, name)
        return text


def with_paths(data: Any, convert: Callable[[str], str]) -> Any:
    """A copy of some JSON, in which the text under each key "path" is converted."""
    if not isinstance(data, dict):
        return [with_paths(item, convert) if type(item) in _NESTED else item for item in data]
    copy = {k: with_paths(v, convert) if v and type(v) in _NESTED else v for k, v in data.items()}
    if isinstance(copy.get("path"), str):
        copy["path"] = convert(copy["path"])
    return copy
