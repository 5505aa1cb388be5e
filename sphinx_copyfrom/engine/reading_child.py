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
from ..projects.extensions import is_harmless
from ..sources.document import Document, RewrittenFile
from ..sources.source import Source
from ..sources.unsaved import laid_over
from ..worker.execution import network
from ..worker.tracing.traces import is_installed, is_standard
from .docs_copy import DocsCopy, moved
from .reading import with_moved_paths
from .reading_app import Problems, Reader
from .sphinx_reading import Request, SphinxReading

_DOCSTRING_HOOKS = ("autodoc-process-docstring", "autodoc-skip-member")


def read_changed_pages(request: Request, scratch: str) -> Iterator[SphinxReading]:
    sys.dont_write_bytecode = True
    network.install_guard()
    project, unsaved, problems = request.project, dict(request.unsaved), Problems()
    reading = SphinxReading({}, [], [str(project.root / "conf.py")])
    _see_the_library(request)
    with problems.noted():
        copy = DocsCopy(project, scratch, unsaved) if request.may_write else None
        root = copy.root if copy else project.root
        unsaved |= {copy.inside(path): text for path, text in unsaved.items()} if copy else {}
        with patch_docutils(root), docutils_namespace(), laid_over(unsaved):
            app = Reader(request, root, scratch, problems)
            if copy or not problems.has_refused_write:  # or else it is done again, in a copy
                reading = _Pages(app, request, copy).read(problems)
    unseen = reading.unseen + problems
    yield reading._replace(unseen=unseen, was_refused_a_write=problems.has_refused_write)


def _see_the_library(request: Request) -> None:
    for name, value in request.variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    sys.meta_path.append(request.library)
    if request.with_docstrings:  # the code that runs must win over an installed copy
        sys.path[:0] = request.library.path


class _Pages:
    def __init__(self, app: Reader, request: Request, copy: DocsCopy | None) -> None:
        self._app, self._request, self._project, self._copy = app, request, request.project, copy
        self._dependencies: set[str] = set()

    def read(self, problems: Problems) -> SphinxReading:
        app, project, signs = self._app, self._project, self._signs()
        has_hooks = bool(signs or problems) or app.has_hook("source-read")
        has_hooks |= project.conf.adds_examples
        documents: dict[Path, Document] = {}
        for page, docname in self._docnames().items():
            with problems.noted(f"{relative_path(page, project.root)}: "):
                is_wanted = page in self._request.autodoc_pages or not page.exists()
                if is_wanted or ((has_hooks or self._copy) and self._is_changed(docname, signs)):
                    documents[page] = self._read_page(docname)
        missing = [name for name in dict.fromkeys(app.missing) if not is_harmless(name)]
        verb = "are" if missing[1:] else "is"
        unseen = [f"{', '.join(missing)} {verb} not installed"] if missing else []
        return SphinxReading(documents, unseen, self._files(), has_hooks)

    def _docnames(self) -> dict[Path, str]:
        """Of the pages that were asked for, and of those that extensions have just written."""
        env, asked = self._app.env, set(self._project.pages)
        passed_over = set() if self._project.is_whole else self._app.first_docs
        pages = {Path(self._real(str(env.doc2path(name)))): name for name in sorted(env.found_docs)}
        return {
            page: name
            for page, name in pages.items()
            if page in asked
            or (not page.exists() and name not in passed_over and self._project.markup(page))
        }

    def _files(self) -> list[str]:
        """Installed modules are known by their versions, unless a page shows their docstrings."""
        own = (file for file in _module_files() if not (is_installed(file) or is_standard(file)))
        files = {str(self._app.srcdir / "conf.py"), *own, *self._dependencies}
        return sorted(set(map(self._real, files)))

    def _signs(self) -> list[str]:
        """Patterns of the directives whose result the project may change."""
        app = self._app
        names = list(map(re.escape, app.own_directives))
        has_written = self._copy and self._project.conf.may_change_pages
        names += ["include"] * bool(names or has_written or app.has_hook("include-read"))
        return [rf"{name}(\s?::|\}})" for name in names]

    def _text(self, file: str | os.PathLike[str]) -> str:
        return Source.for_display(str(file), self._project.conf.encoding).text

    def _real(self, path: str) -> str:
        """The file as the user knows it. Sphinx may see a copy, and it resolves links."""
        if self._copy:
            return self._copy.outside(path)
        return moved(path, Path(self._app.srcdir), self._project.root)

    def _is_changed(self, docname: str, signs: list[str]) -> bool:
        app, file = self._app, str(self._app.env.doc2path(docname))
        text = self._text(file)
        if self._project.conf.adds_examples or any(re.search(sign, text) for sign in signs):
            return True
        app.env.prepare_settings(docname)
        app.emit("source-read", docname, source := [text])
        return source[0].rstrip() != self._text(self._real(file)).rstrip()

    def _read_page(self, docname: str) -> Document:
        app, env, page = self._app, self._app.env, str(self._app.env.doc2path(docname))
        app.emit("env-purge-doc", env, docname)
        app.builder.read_doc(docname)
        files = {os.path.normpath(app.srcdir / file) for file in env.dependencies.get(docname, ())}
        self._dependencies |= files
        document: Document = vars(env).get("copyfrom_documents", {}).get(docname, Document())
        if document.autodoc_runs:  # autodoc notes each module, though the page includes none
            files = {file for file in files if not file.endswith((".py", ".pyi", ".so", ".pyd"))}
        packages = {one.path.partition(".")[0] for one in document.docstrings}
        if any(map(self._is_another_copy, packages)) and not app.has_hook(*_DOCSTRING_HOOKS):
            document = replace(
                document,
                autodoc_runs=[],
                docstrings=[],
                references=[
                    one for one in document.references if not one.location.path.endswith(".py")
                ],
            )
        document = replace(
            document,
            included=sorted(files),
            rewritten=[*self._written_in_the_copy([page, *sorted(files)]), *document.rewritten],
            is_generated=not os.path.exists(self._real(page)),
        )
        return with_moved_paths(document, self._real)

    def _is_another_copy(self, package: str) -> bool:
        """Whether Sphinx imported a copy of its own, and not the one whose examples will run."""
        spec = self._request.library.find_spec(package, None)
        ours = getattr(sys.modules.get(package), "__file__", None)
        if not (spec and spec.origin and ours):
            return False
        return os.path.realpath(spec.origin) != os.path.realpath(self._real(ours))

    def _written_in_the_copy(self, files: list[str]) -> Iterator[RewrittenFile]:
        for file in filter(os.path.isfile, files if self._copy else ()):
            real = self._real(file)
            if not (os.path.isfile(real) and filecmp.cmp(file, real)):
                text = self._text(file)
                if text != self._text(real) and "\0" not in text:
                    yield RewrittenFile(file, text)


def _module_files() -> Iterator[str]:
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and os.path.isabs(file):
            yield file
