"""Keep each page's references on the build environment."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.transforms import SphinxTransform

from ..model import Finding
from ..pages.content import PageContent
from ..pages.decoding import decode_page
from ..pages.nodes import REQUEST
from ..pages.reader import read_doctree

DOCNAME = "copyfrom-docname"  # the attribute that names a placeholder's page in a merged doctree


def contents(env: BuildEnvironment) -> dict[str, PageContent]:
    pages: dict[str, PageContent] = vars(env).setdefault("copyfrom_contents", {})
    return pages


class FindReferences(SphinxTransform):
    default_priority = 5  # before anything resolves the links that `add_` seems to make

    def apply(self, **kwargs: Any) -> None:
        if str(self.document["source"]).endswith(":<translated>"):
            return
        content = read_doctree(self.document, self.config.source_encoding)
        if content == PageContent():
            return
        page = contents(self.env).setdefault(self.env.docname, PageContent())
        page.references += content.references
        page.findings += content.findings
        page.suppressions += content.suppressions
        for block in placeholders(self.document):
            block[DOCNAME] = self.env.docname


def placeholders(document: nodes.document) -> list[nodes.literal_block]:
    return [block for block in document.findall(nodes.literal_block) if REQUEST in block.attributes]


def set_aside_unreadable_pages(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Depending on its version, Sphinx would stop at such a page or garble it."""
    for docname in contents(env).keys() - env.all_docs.keys():  # set aside last time
        del contents(env)[docname]
    for docname in list(docnames):
        problem = decode_page(Path(env.doc2path(docname)), app.config.source_encoding)
        if not isinstance(problem, Finding):
            continue
        if docname == app.config.root_doc:
            raise SphinxError(f"{problem.path}: {problem.message}; {problem.help} [{problem.rule}]")
        docnames.remove(docname)
        app.emit("env-purge-doc", env, docname)
        env.clear_doc(docname)
        env.found_docs.discard(docname)
        contents(env)[docname] = PageContent(findings=[problem])


def forget_page(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    contents(env).pop(docname, None)


def merge_pages(
    app: Sphinx, env: BuildEnvironment, docnames: Iterable[str], other: BuildEnvironment
) -> None:
    theirs = contents(other)
    contents(env).update({docname: theirs[docname] for docname in docnames if docname in theirs})
