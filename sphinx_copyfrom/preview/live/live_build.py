"""Fill pages from the library as they are written, without running an example."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from ...checks.references import ResolvedReference, resolve
from ...core.location import NOWHERE
from ...engine.engine import Engine
from ...examples.display import show
from ...extension import BlockContent, Build, block_content, build_settings
from ...projects.conf import Conf
from ...projects.discovery import Project
from ...projects.settings_files import Layer
from ...sources.docstrings import copyable_blocks, pick
from ...sources.document import Document, Reference
from .messages import badge_class
from .saved_docstrings import SavedDocstrings


class LiveBuild(Build):
    def __init__(self, root: Path, flags: Sequence[Layer], file: Path | None) -> None:
        super().__init__()
        self._root, self._flags, self._file = root, flags, file
        self._engine: Engine | None = None
        self._known: dict[Reference, BlockContent] = {}
        self._lock = threading.Lock()
        self._asking: Engine | None = None
        self._interruptions = 0
        self._saved = SavedDocstrings()

    def load_settings(self, app: Sphinx, config: Config) -> None:
        self.settings = build_settings(app, config, self._flags, self._file)

    def begin(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        pass

    def check(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        return []

    def fill(self, docname: str, reference: Reference) -> BlockContent | None:
        self.prefetch([reference])
        return self._known.get(_without_location(reference))

    def interrupt(self) -> None:
        """From any thread: make `prefetch` give up until `resume`, since a file was saved."""
        with self._lock:
            self._interruptions += 1
            if self._asking:
                self._asking.library.cancel()

    def resume(self) -> None:
        with self._lock:
            self._interruptions -= 1

    def expect(self, references: Iterable[Reference]) -> None:
        self._open_engine().expect(references)

    def has_fetched(self, references: Iterable[Reference]) -> bool:
        return all(_without_location(reference) in self._known for reference in references)

    def prefetch(self, references: Iterable[Reference]) -> None:
        """Resolve references in one batch, which is faster than one at a time."""
        unknown = set(map(_without_location, references)) - self._known.keys()
        with self._lock:
            if not unknown or self._interruptions:
                return
            self._asking = engine = self._open_engine()
        results = engine.run(engine.tasks_of(Document(references=list(unknown))))
        with self._lock:
            self._asking, is_cancelled = None, bool(self._interruptions)
        if is_cancelled:
            self._close_engine()
            return
        for reference in unknown:
            content = block_content(results[reference])
            self._known[reference] = replace(content, classes=(badge_class(reference),))
            if isinstance(found := engine.context.once(resolve, reference), ResolvedReference):
                self._saved.remember(reference.object_path, found.docstring)

    def anticipate(self, files: Iterable[str]) -> set[str]:
        """Use the docstrings in these files until the next import. Returns the edited objects."""
        edited = dict(self._saved.edited(files))
        for reference in (r for r in list(self._known) if r.object_path in edited):
            blocks = copyable_blocks(edited[reference.object_path].text or "")
            if len(picked := pick(blocks, reference.name)) == 1:
                shown = show(picked[0], script=reference.script)
                content = self._known[reference]
                self._known[reference] = replace(content, code=shown.code, language=shown.language)
        return set(edited)

    def forget_library(self) -> None:
        self._close_engine()
        self._known, self._saved = {}, SavedDocstrings()

    def _close_engine(self) -> None:
        if self._engine:
            self._engine.close()
        self._engine = None

    def _open_engine(self) -> Engine:
        # Without a cache nothing is traced, so the import is faster.
        settings = replace(self.settings, run=False, cache_dir=None)
        self._engine = self._engine or Engine(Project(self._root, Conf()), settings)
        return self._engine


def _without_location(reference: Reference) -> Reference:
    return replace(reference, location=NOWHERE)
