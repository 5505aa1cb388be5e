"""A Sphinx that only reads pages. It has its own process, and may not change the project."""

import io
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from docutils.parsers.rst import Directive, directives
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ..core.location import display_path
from ..core.project_folder import project_folders
from ..core.wording import first_line
from ..projects.conf import EXTENSION, is_followed
from ..projects.discovery import Project
from ..sources.document import CODE_RUNNERS, Document
from ..sources.source import Source
from ..worker.execution import network
from ..worker.guard.home import Home
from ..worker.guard.writes import guard
from ..worker.processes.folder import Folder
from ..worker.protocol import FileRules
from .sphinx_reading import SphinxReading

_TEXT_HOOKS = ("source-read", "include-read")
_DOCSTRING_HOOKS = ("autodoc-process-docstring", "autodoc-skip-member")


class _Nothing(Directive):
    has_content = True

    def run(self) -> list[Any]:
        return []


class _Reader(Sphinx):
    def __init__(self, project: Project, scratch: str) -> None:
        self._protect: Callable[[], None] | None = partial(_protect, project, scratch)
        self.unseen: list[str] = []
        self.own_directives: list[str] = []  # those that the project itself defines
        root, out = project.root, os.path.join(scratch, "out")
        overrides = {"nb_execution_mode": "off", "nbsphinx_execute": "never"}
        super().__init__(root, root, out, out, "dummy", overrides, None, io.StringIO(), True)

    def setup_extension(self, extname: str) -> None:
        if self._protect:  # the body of conf.py has run by now, and it may write as it always does
            self._protect()
            self._protect = None
        try:
            super().setup_extension(extname)
        except Exception as error:  # the others may still work
            self.unseen.append(_said(error))

    def preload_builder(self, name: str) -> None:
        """Sphinx calls this once the extensions of `conf.py` are loaded."""
        self.setup_extension(EXTENSION)

    def add_directive(self, name: str, cls: Any, override: bool = False) -> None:
        file = getattr(getattr(getattr(cls, "run", None), "__code__", None), "co_filename", "")
        if file and "-packages" not in file and not is_followed(str(cls.__module__)):
            self.own_directives.append(name)
        super().add_directive(name, cls, override)

    def _init_builder(self) -> None:
        """At this event, extensions generate pages, run galleries and fetch inventories."""
        listeners = self.events.listeners["builder-inited"]
        kept = (EXTENSION, "myst_parser")
        listeners[:] = [one for one in listeners if _module_of(one).startswith(kept)]
        super()._init_builder()

    def has_hook(self, events: tuple[str, ...]) -> bool:
        listeners = (one for event in events for one in self.events.listeners[event])
        return not all(is_followed(_module_of(one)) for one in listeners)


def _module_of(listener: Any) -> str:
    return str(getattr(listener.handler, "__module__", ""))


def _said(error: BaseException) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, PermissionError) and cause.filename:
        return f"they write {display_path(cause.filename)}, which a check may not change"
    return first_line(str(error).strip() or type(error).__name__, 200)


def read_changed_pages(
    project: Project, scratch: str, with_docstrings: bool
) -> Iterator[SphinxReading]:
    sys.dont_write_bytecode = True
    network.install_guard()
    try:
        with patch_docutils(project.root), docutils_namespace():
            app = _Reader(project, scratch)
            yield _read(app, project, with_docstrings)
    except (Exception, SystemExit) as error:
        yield SphinxReading({}, [_said(error)], [])


def _protect(project: Project, scratch: str) -> None:
    Home(scratch).create()
    guard.install(scratch)
    (folder := Folder(os.path.join(scratch, "job"))).create()
    os.environ["TMPDIR"] = tempfile.tempdir = folder.tmp
    protected = project_folders(project.root, project.conf.path)
    guard.enforce(FileRules(protected=protected, writable=None, copied=None, start=""), (), folder)


def _read(app: _Reader, project: Project, with_docstrings: bool) -> SphinxReading:
    for name in CODE_RUNNERS:
        directives.register_directive(name, _Nothing)
    signs = [rf"{re.escape(name)}(\s?::|\}})" for name in app.own_directives]
    signs += [r"auto\w+(\s?::|\})"] * (with_docstrings and app.has_hook(_DOCSTRING_HOOKS))
    signs += [r"include(\s?::|\})"] * bool(signs or app.has_hook(("include-read",)))
    has_hooks = bool(signs) or app.has_hook(_TEXT_HOOKS) or project.conf.adds_examples
    documents: dict[Path, Document] = {}
    app.env.find_files(app.config, app.builder)
    for page in project.pages if has_hooks else ():
        docname, text = (
            app.env.path2doc(page),
            Source.for_display(str(page), project.conf.encoding).text,
        )
        try:
            is_changed = project.conf.adds_examples or any(re.search(s, text) for s in signs)
            if docname and (is_changed or _is_rewritten(app, docname, text)):
                documents[page] = _read_page(app, docname)
        except Exception as error:
            app.unseen.append(f"{display_path(page)}: {_said(error)}")
    modules = (getattr(extension.module, "__file__", "") for extension in app.extensions.values())
    included = (file for document in documents.values() for file in document.included)
    files = [str(project.root / "conf.py"), *filter(None, modules), *included]
    return SphinxReading(documents, app.unseen, files, has_hooks)


def _is_rewritten(app: Sphinx, docname: str, text: str) -> bool:
    app.env.prepare_settings(docname)
    app.emit("source-read", docname, source := [text])
    return source != [text]


def _read_page(app: Sphinx, docname: str) -> Document:
    app.emit("env-purge-doc", app.env, docname)
    app.builder.read_doc(docname)
    files = (os.path.normpath(app.srcdir / file) for file in app.env.dependencies.get(docname, ()))
    document: Document = vars(app.env).get("copyfrom_documents", {}).get(docname, Document())
    return replace(document, included=sorted(files))
