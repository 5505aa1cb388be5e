"""Have Sphinx read the pages that `conf.py` or an extension changes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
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
from .reading import from_portable, to_portable

_SECONDS = 900


@dataclass(frozen=True)
class Request:
    project: Project  # its `pages` are those to look at
    unsaved: Mapping[str, str]
    with_docstrings: bool
    may_write: bool = False  # whether to work in a copy of the docs, since an extension writes


class SphinxReading(NamedTuple):
    documents: dict[Path, Document]  # only of the pages that needed Sphinx
    unseen: list[str]  # what could not be loaded or read, and why
    files: list[str]  # the code and the other files that the reading depends on
    has_hooks: bool = True
    was_refused_a_write: bool = False


def read_with_sphinx(
    project: Project,
    pages: Mapping[Path, Document],
    settings: Settings,
    cache: Cache,
    unsaved: Mapping[str, str] | None = None,
) -> SphinxReading:
    """`pages` are our own parses. Give `unsaved` if files may have changed since `cache` began."""
    nothing = SphinxReading({}, [], [], has_hooks=False)
    if not (pages and project.conf.may_change_pages):
        return nothing
    shorten, with_docstrings = cache.anchors.shorten, settings.run and settings.run_autodoc
    root, path = shorten(str(project.root)), os.environ.get("PYTHONPATH")
    plain = "hooks", root, path, project.conf.names, with_docstrings
    if cache.from_files(plain):
        return nothing
    brief = Project(project.root, project.conf, tuple(pages))
    request = Request(brief, unsaved or {}, with_docstrings)
    if unsaved is not None:
        return _read(request)
    # A hook may read any file of the project, and any variable.
    names, variables = [shorten(str(page)) for page in pages], cache.facts.value("environment", "")
    hooked = plain, names, variables, cache.project.key(EVERYTHING)
    if (kept := cache.from_files(hooked)) is not None:
        expand = cache.anchors.expand
        documents = {Path(expand(page)): from_portable(own, cache) for page, own in kept}
        return SphinxReading(documents, [], [])
    reading = _read(request)
    if not reading.unseen:
        found = [(shorten(str(p)), to_portable(own, cache)) for p, own in reading.documents.items()]
        key, value = (hooked, found) if reading.has_hooks else (plain, True)
        cache.keep_from_files(key, value, reading.files)
    return reading


def _read(request: Request) -> SphinxReading:
    reading = _read_in_child(request)
    if reading.was_refused_a_write:
        return _read_in_child(replace(request, may_write=True))
    return reading


def _read_in_child(request: Request) -> SphinxReading:
    from .reading_child import read_changed_pages  # imports Sphinx, which is slow

    with TemporaryDirectory(prefix="copyfrom-", ignore_cleanup_errors=True) as scratch:
        call = partial(read_changed_pages, request, os.path.realpath(scratch))
        child = ChildCall(call, cwd=request.project.root)
        try:
            reading = child.first(_SECONDS)
        except TimeoutError as error:
            return SphinxReading({}, [f"Sphinx {error}"], [])
    ending = f"Sphinx {how_it_ended(child.process.returncode)}"
    return reading or SphinxReading({}, [ending], [])
