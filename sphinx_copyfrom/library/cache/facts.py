"""Facts that a result can depend on. Each has a kind, a subject, and a value that may change."""

import os
from collections.abc import Callable, Mapping
from functools import cache

from ...worker.tracing.observations import listing, presence
from ...worker.tracing.variables import PER_RUN
from .anchors import Anchors
from .files import Files, importable, is_module, is_native
from .project_files import ProjectFiles
from .store import digest

# For each kind of fact about a folder: which files count, and whether their contents matter.
_TREES: dict[str, tuple[Callable[[str], bool], bool]] = {
    "module names": (is_module, False),
    "native code": (is_native, True),
    "data files": (lambda path: not is_module(path), True),
    "all modules": (is_module, True),
    "all files": (lambda path: True, True),
}


class Facts:
    """Most subjects are variable names, or paths shortened by the anchors."""

    def __init__(
        self, files: Files, project: ProjectFiles, anchors: Anchors, variables: Mapping[str, str]
    ) -> None:
        self.project = project
        self._files, self._anchors, self._variables = files, anchors, variables
        self.value, self.predates_check = cache(self._value), cache(self._predates_check)

    def holds(self, kind: str, subject: str, value: str) -> bool:
        if kind == "snapshot":
            return self.project.holds(subject, value)
        return self.value(kind, subject) == value

    def _value(self, kind: str, subject: str) -> str:
        if kind == "variable":  # hashed, since it may be a secret
            text = self._variables.get(subject)
            return digest(text and self._anchors.shorten_within(text))
        if kind == "environment":
            names = sorted(name for name in self._variables if not PER_RUN.fullmatch(name))
            return digest([(name, self.value("variable", name)) for name in names])
        if kind == "snapshot":
            return self.project.key(subject)
        if kind == "repository":
            return self.project.repository_state(subject)
        path = self._anchors.expand(subject)
        if kind == "content":
            return self._files.hash(path)
        if kind == "presence":
            return presence(path)
        if kind == "listing":
            return listing(path)
        files = self._paths(kind, path)
        if kind in _TREES and _TREES[kind][1]:
            return digest([(file[len(path) :], self._files.hash(file)) for file in files])
        return digest([file[len(path) :] for file in files])

    def _predates_check(self, kind: str, subject: str) -> bool:
        """Whether the fact's files last changed before this check began."""
        paths = self._paths(kind, self._anchors.expand(subject))
        return all(self._files.predates_check(path) for path in paths if not os.path.isdir(path))

    def _paths(self, kind: str, path: str) -> list[str]:
        if kind == "importable names":
            return importable(path)
        return self._files.below(path, _TREES[kind][0]) if kind in _TREES else [path]
