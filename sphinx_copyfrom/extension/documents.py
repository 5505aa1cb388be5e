"""What Sphinx has read, in the forms that the engine takes."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sphinx.application import Sphinx

from ..projects.discovery import Project
from ..sources.document import Document
from .config import conf_of
from .reading import stored_documents


def project_of(app: Sphinx, pages: Iterable[Path] = ()) -> Project:
    project = Project(Path(app.srcdir), conf_of(app), parts=(Path(app.srcdir),))
    return replace(project, pages=tuple(filter(project.markup, pages)))


def documents_of(app: Sphinx, docnames: Iterable[str]) -> dict[Path, Document]:
    env, root = app.env, Path(app.srcdir)
    pages = {}
    for docname in sorted(docnames):
        files = (os.path.normpath(root / file) for file in env.dependencies.get(docname, ()))
        document = stored_documents(env).get(docname, Document())
        pages[Path(env.doc2path(docname))] = replace(document, included=sorted(files))
    return pages


def objects_by_page(app: Sphinx) -> dict[str, list[str]]:
    """The full names of the Python objects that each page describes."""
    names: dict[str, list[str]] = {}
    for name, entry in app.env.domaindata["py"]["objects"].items():
        names.setdefault(entry.docname, []).append(name)
    return names
