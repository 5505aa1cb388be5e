"""Have Sphinx read the pages that `conf.py` or an extension changes, or that autodoc fills."""

import os
import sys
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
from ..projects.library_imports import LibraryFinder
from ..sources.document import Document
from ..worker.tracing.observations import listing
from ..worker.tracing.traces import is_installed
from .reading import from_portable, to_portable

APIDOC = "sphinx.ext.apidoc"
_SECONDS = 900


@dataclass(frozen=True)
class Request:
    project: Project  # its `pages` are those to look at
    unsaved: Mapping[str, str]
    library: LibraryFinder
    variables: Mapping[str, str | None]  # those of the `env` setting
    with_docstrings: bool
    autodoc_pages: frozenset[Path]  # those that show docstrings whose examples run
    may_write: bool  # whether to work in a copy of the docs, since an extension writes


class SphinxReading(NamedTuple):
    documents: dict[Path, Document]  # only of the pages that needed Sphinx, and those it made
    unseen: list[str]  # what could not be loaded or read, and why
    files: list[str]  # those that the reading depends on; none if it must not be kept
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
    request = _request(project, pages, settings, unsaved)
    shows_docstrings = bool(request.autodoc_pages or request.may_write)
    if not (pages and (project.conf.may_change_pages or shows_docstrings)):
        return SphinxReading({}, [], [], has_hooks=False)
    conf, shorten, expand = project.conf, cache.anchors.shorten, cache.anchors.expand
    folders = [*request.library.folders, *filter(is_installed, sys.path)]
    installed = [(shorten(f), is_installed(f) and listing(f)) for f in folders]
    root, path = shorten(str(project.root)), os.environ.get("PYTHONPATH")
    plain = "hooks", root, path, installed, conf.names, conf.tags, request.with_docstrings
    if not shows_docstrings and (unseen := cache.from_files(plain)) is not None:
        return SphinxReading({}, unseen, [], has_hooks=False)
    if unsaved is not None:
        return _read(request)
    # A hook may read any file of the project, and any variable. So may the library's import.
    names, variables = [shorten(str(page)) for page in pages], cache.facts.value("environment", "")
    whole = plain, names, project.is_whole, variables, cache.project.key(EVERYTHING)
    if kept := cache.from_files(whole):
        documents = {Path(expand(page)): from_portable(own, cache) for page, own in kept["pages"]}
        return SphinxReading(documents, kept["unseen"], [], kept["has_hooks"])
    reading = _read(request)
    if reading.files and not reading.has_hooks:
        cache.keep_from_files(plain, reading.unseen, reading.files)
    if reading.files and (reading.has_hooks or shows_docstrings):
        found = [(shorten(str(p)), to_portable(own, cache)) for p, own in reading.documents.items()]
        kept = {"pages": found, "unseen": reading.unseen, "has_hooks": reading.has_hooks}
        cache.keep_from_files(whole, kept, reading.files)
    return reading


def _request(
    project: Project,
    pages: Mapping[Path, Document],
    settings: Settings,
    unsaved: Mapping[str, str] | None,
) -> Request:
    conf = project.conf
    will_run = settings.run and settings.run_inline and settings.run_autodoc
    with_docstrings = will_run and conf.may_load_autodoc
    showing = pages if with_docstrings else {}
    autodoc_pages = frozenset(
        page
        for page, own in showing.items()
        if own.stubs or any(b.is_autodoc for b in own.code_blocks)
    )
    is_all = unsaved is None or all(p in pages or settings.excludes(p) for p in project.pages)
    brief = Project(project.root, conf, tuple(pages), parts=project.parts if is_all else ())
    has_apidoc = with_docstrings and brief.is_whole and APIDOC in conf.strings("extensions")
    return Request(
        brief,
        unsaved or {},
        LibraryFinder(settings.python, settings.path),
        {name: value for name, value in settings.env.items() if name not in conf.env},
        with_docstrings,
        autodoc_pages,
        may_write=has_apidoc or any(own.stubs for own in showing.values()),
    )


def _read(request: Request) -> SphinxReading:
    reading = _read_in_child(request)
    if reading.was_refused_a_write and not request.may_write:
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
