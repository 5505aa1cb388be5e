"""Facts that a result can depend on. Each has a kind, a subject, and a value that may change."""

import os
from collections.abc import Callable, Mapping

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
        self._values: dict[tuple[str, str], str] = {}
        self._predates_check: dict[tuple[str, str], bool] = {}

    def value(self, kind: str, subject: str) -> str:
        if (kind, subject) not in self._values:
            self._values[kind, subject] = self._find(kind, subject)
        return self._values[kind, subject]

    def holds(self, kind: str, subject: str, value: str) -> bool:
        if kind == "snapshot":
            return self.project.holds(subject, value)
        return self.value(kind, subject) == value

    def _find(self, kind: str, subject: str) -> str:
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
        with_contents = kind in _TREES and _TREES[kind][1]
        summarize = self._files.contents if with_contents else self._files.names
        return summarize(path, self._paths(kind, path))

    def predates_check(self, kind: str, subject: str) -> bool:
        """Whether the fact's files last changed before this check began."""
        if (kind, subject) not in self._predates_check:
            paths = self._paths(kind, self._anchors.expand(subject))
            files = (path for path in paths if not os.path.isdir(path))
            self._predates_check[kind, subject] = all(map(self._files.predates_check, files))
        return self._predates_check[kind, subject]

    def _paths(self, kind: str, path: str) -> list[str]:
        if kind == "importable names":
            return importable(path)
        return self._files.below(path, _TREES[kind][0]) if kind in _TREES else [path]
