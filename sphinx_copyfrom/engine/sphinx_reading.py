"""Have Sphinx read the pages that `conf.py` or an extension changes."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..core.processes import ChildCall
from ..core.settings.schema import Settings
from ..core.wording import how_it_ended
from ..library.cache.project_files import EVERYTHING
from ..library.cache.results import Cache
from ..projects.discovery import Project
from ..sources.document import Document
from ..worker.tracing.variables import PER_RUN
from .reading import from_portable, to_portable

_SECONDS = 900


class SphinxReading(NamedTuple):
    documents: dict[Path, Document]  # only of the pages that needed Sphinx
    unseen: list[str]  # what could not be loaded or read, and why
    files: list[str]  # the code and the other files that the reading depends on
    has_hooks: bool = True


def read_with_sphinx(
    project: Project, pages: Sequence[Path], settings: Settings, cache: Cache
) -> SphinxReading:
    if not (pages and project.conf.may_change_pages):
        return SphinxReading({}, [], [])
    shorten, with_docstrings = cache.anchors.shorten, settings.run and settings.run_autodoc
    root, path = shorten(str(project.root)), os.environ.get("PYTHONPATH")
    plain = "hooks", root, path, project.conf.names, with_docstrings
    if cache.from_files(plain):
        return SphinxReading({}, [], [])
    # A hook may read any file of the project, and any variable.
    variables = sorted(item for item in os.environ.items() if not PER_RUN.fullmatch(item[0]))
    names = [shorten(str(page)) for page in pages]
    hooked = plain, names, variables, cache.project.key(EVERYTHING)
    if (kept := cache.from_files(hooked)) is not None:
        expand = cache.anchors.expand
        documents = {Path(expand(page)): from_portable(own, cache) for page, own in kept}
        return SphinxReading(documents, [], [])
    reading = _read_in_child(project, pages, with_docstrings)
    if not reading.unseen:
        found = [(shorten(str(p)), to_portable(own, cache)) for p, own in reading.documents.items()]
        key, value = (hooked, found) if reading.has_hooks else (plain, True)
        cache.keep_from_files(key, value, reading.files)
    return reading


def _read_in_child(project: Project, pages: Sequence[Path], with_docstrings: bool) -> SphinxReading:
    from .reading_app import read_changed_pages  # imports Sphinx, which is slow

    with TemporaryDirectory(prefix="copyfrom-", ignore_cleanup_errors=True) as scratch:
        brief = Project(project.root, project.conf, tuple(pages))
        call = partial(read_changed_pages, brief, scratch, with_docstrings)
        child = ChildCall(call, cwd=project.root)
        try:
            reading = child.first(_SECONDS)
        except TimeoutError as error:
            return SphinxReading({}, [f"Sphinx {error}"], [])
    ending = f"Sphinx {how_it_ended(child.process.returncode)}"
    return reading or SphinxReading({}, [ending], [])
