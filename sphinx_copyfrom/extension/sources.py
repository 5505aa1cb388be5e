"""What Sphinx has read, in the forms that the pipeline takes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sphinx.application import Sphinx

from ..pages.conf import Conf
from ..pages.content import PageContent
from ..pages.projects import Project
from .reading import contents

_LISTS = ("extensions", "myst_disable_syntax", "myst_enable_extensions", "myst_fence_as_directive")


def project_of(app: Sphinx, pages: Iterable[Path]) -> Project:
    config = app.config
    lists = {name: sorted(getattr(config, name, None) or ()) for name in _LISTS}
    others = {name: config[name] for name in ("source_encoding", "source_suffix", "primary_domain")}
    project = Project(Path(app.srcdir), Conf({**lists, **others}))
    return replace(project, pages=tuple(filter(project.markup, pages)))


def as_read(app: Sphinx, docnames: Iterable[str]) -> dict[Path, PageContent]:
    env, root = app.env, Path(app.srcdir)
    pages = {}
    for docname in sorted(docnames):
        included = sorted(str(root / file) for file in env.dependencies.get(docname, ()))
        content = contents(env).get(docname, PageContent())
        pages[Path(env.doc2path(docname))] = replace(content, included=included)
    return pages
