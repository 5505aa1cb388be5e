"""Fill pages from the library as they are written, without running an example."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from ...extension import Build, Filling, build_settings, filling_of
from ...model import Reference
from ...pipeline.checker import Checker
from ...settings import Layer
from .hooks import hook


class LiveBuild(Build):
    def __init__(self, root: Path, flags: Sequence[Layer], file: Path | None) -> None:
        super().__init__()
        self._root, self._flags, self._file = root, flags, file
        self._checker: Checker | None = None
        self._known: dict[Reference, Filling] = {}

    def load_settings(self, app: Sphinx, config: Config) -> None:
        self.settings = build_settings(app, config, self._flags, self._file)

    def begin(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        pass

    def check(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        return []

    def fill(self, docname: str, reference: Reference) -> Filling:
        self.learn([reference])
        return self._known[_placeless(reference)]

    def expect(self, references: Iterable[Reference]) -> None:
        self._library().expect(references)

    def knows(self, references: Iterable[Reference]) -> bool:
        return all(_placeless(reference) in self._known for reference in references)

    def learn(self, references: Iterable[Reference]) -> None:
        """Many at once are quicker than one by one."""
        if unknown := set(map(_placeless, references)) - self._known.keys():
            checker = self._library()
            for reference, result in checker.run(checker.resolve(unknown)).items():
                filling = filling_of(result, set())
                self._known[reference] = replace(filling, classes=(hook(reference),))

    def forget_library(self) -> None:
        if self._checker:
            self._checker.close()
        self._checker, self._known = None, {}

    def _library(self) -> Checker:
        # With no cache nothing is recorded, which makes the import quicker.
        settings = replace(self.settings, run=False, cache_dir=None)
        self._checker = self._checker or Checker(settings, self._root)
        return self._checker


def _placeless(reference: Reference) -> Reference:
    return replace(reference, path="", line=0)
