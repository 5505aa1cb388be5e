"""In the child process: find the pages that only Sphinx can read rightly, and have it read them."""

import filecmp
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sphinx.util.docutils import docutils_namespace, patch_docutils

from ..core.location import relative_path
from ..sources.document import Document, RewrittenFile
from ..sources.source import Source
from ..sources.unsaved import laid_over
from ..worker.execution import network
from .docs_copy import DocsCopy, moved
from .reading import with_moved_paths
from .reading_app import Problems, Reader
from .sphinx_reading import Request, SphinxReading

_DOCSTRING_HOOKS = ("autodoc-process-docstring", "autodoc-skip-member")


def read_changed_pages(request: Request, scratch: str) -> Iterator[SphinxReading]:
    sys.dont_write_bytecode = True
    network.install_guard()
    project, unsaved, problems = request.project, dict(request.unsaved), Problems()
    reading = SphinxReading({}, [], [])
    with problems.noted():
        copy = DocsCopy(project, scratch, unsaved) if request.may_write else None
        root = copy.root if copy else project.root
        unsaved |= {copy.inside(path): text for path, text in unsaved.items()} if copy else {}
        with patch_docutils(root), docutils_namespace(), laid_over(unsaved):
            app = Reader(request, root, scratch, problems)
            reading = _Pages(app, request, copy).read(problems)
    yield reading._replace(unseen=list(problems), was_refused_a_write=problems.has_refused_write)


class _Pages:
    def __init__(self, app: Reader, request: Request, copy: DocsCopy | None) -> None:
        self._app, self._request, self._project, self._copy = app, request, request.project, copy

    def read(self, problems: Problems) -> SphinxReading:
        app, project, signs = self._app, self._project, self._signs()
        has_hooks = bool(signs) or app.has_hook("source-read") or project.conf.adds_examples
        documents: dict[Path, Document] = {}
        for page in project.pages if has_hooks else ():
            docname, text = app.env.path2doc(page.relative_to(project.root)), self._text(page)
            is_changed = project.conf.adds_examples or any(re.search(s, text) for s in signs)
            with problems.noted(f"{relative_path(page, project.root)}: "):
                if docname in app.env.found_docs and (is_changed or self._is_rewritten(docname)):
                    documents[page] = self._read_page(docname)
        modules = (getattr(one.module, "__file__", "") for one in app.extensions.values())
        included = (file for document in documents.values() for file in document.included)
        files = [str(project.root / "conf.py"), *map(self._real, filter(None, modules)), *included]
        return SphinxReading(documents, [], files, has_hooks)

    def _signs(self) -> list[str]:
        """Patterns of the directives whose result the project may change."""
        app, request = self._app, self._request
        names = list(map(re.escape, app.own_directives))
        names += [r"auto\w+"] * (request.with_docstrings and app.has_hook(*_DOCSTRING_HOOKS))
        names += ["include"] * bool(names or request.may_write or app.has_hook("include-read"))
        return [rf"{name}(\s?::|\}})" for name in names]

    def _text(self, file: str | os.PathLike[str]) -> str:
        return Source.for_display(str(file), self._project.conf.encoding).text

    def _real(self, path: str) -> str:
        """The file as the user knows it. Sphinx may see a copy, and it resolves links."""
        if self._copy:
            return self._copy.outside(path)
        return moved(path, Path(self._app.srcdir), self._project.root)

    def _is_rewritten(self, docname: str) -> bool:
        app, file = self._app, str(self._app.env.doc2path(docname))
        app.env.prepare_settings(docname)
        app.emit("source-read", docname, source := [self._text(file)])
        return source[0].rstrip() != self._text(self._real(file)).rstrip()

    def _read_page(self, docname: str) -> Document:
        app, env = self._app, self._app.env
        app.emit("env-purge-doc", env, docname)
        app.builder.read_doc(docname)
        files = sorted(os.path.normpath(app.srcdir / f) for f in env.dependencies.get(docname, ()))
        document: Document = vars(env).get("copyfrom_documents", {}).get(docname, Document())
        written = self._written_in_the_copy([str(env.doc2path(docname)), *files])
        document = replace(document, included=files, rewritten=[*written, *document.rewritten])
        return with_moved_paths(document, self._real)

    def _written_in_the_copy(self, files: list[str]) -> Iterator[RewrittenFile]:
        for file in filter(os.path.isfile, files if self._copy else ()):
            real = self._real(file)
            if not (os.path.isfile(real) and filecmp.cmp(file, real)):
                text = self._text(file)
                if text != self._text(real) and "\0" not in text:
                    yield RewrittenFile(file, text)
