"""Keep what each page holds on the build environment."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform

from ..core.errors import CheckError
from ..projects.discovery import Project
from ..sources.built_blocks import docstring_places, read_built_blocks
from ..sources.code_blocks import scan_page
from ..sources.decoding import open_page
from ..sources.document import Document, ReadFailure
from ..sources.locating import Locator
from ..sources.nodes import REQUEST
from ..sources.references import read_references
from ..sources.shown_docstrings import in_page_order
from .config import conf_of
from .errors import stopping_plainly

DOCNAME = "copyfrom-docname"  # the attribute that names a placeholder's page in a merged doctree


def stored_documents(env: BuildEnvironment) -> dict[str, Document]:
    pages: dict[str, Document] = vars(env).setdefault("copyfrom_documents", {})
    return pages


class FindReferences(SphinxTransform):
    default_priority = 5  # before anything resolves the links that `add_` seems to make

    def apply(self, **kwargs: Any) -> None:
        if str(self.document["source"]).endswith(":<translated>"):
            return
        locator, path = Locator(self.document, self.config.source_encoding), self.document["source"]
        found = read_references(self.document, locator)
        is_markdown = str(path).endswith(".md")
        found.code_blocks = scan_page(
            locator.source(str(path)), "markdown" if is_markdown else "rst"
        )
        page = stored_documents(self.env).setdefault(self.env.docname, Document())
        if page.docstrings:
            page.docstrings = in_page_order(page.docstrings, docstring_places(self.document))
        page.built_blocks = list(read_built_blocks(self.document))
        page.references += found.references
        page.stray_markers += found.stray_markers
        page.failures += found.failures
        page.code_blocks = found.code_blocks
        page.suppressions += found.suppressions
        for block in placeholders(self.document):
            block[DOCNAME] = self.env.docname


def placeholders(document: nodes.document) -> list[nodes.literal_block]:
    return [block for block in document.findall(nodes.literal_block) if REQUEST in block.attributes]


def set_aside_unreadable_pages(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Depending on its version, Sphinx would stop at such a page or garble it."""
    for docname in stored_documents(env).keys() - env.all_docs.keys():  # set aside last time
        del stored_documents(env)[docname]
    project = Project(Path(app.srcdir), conf_of(app))
    for docname in list(docnames):
        page = Path(env.doc2path(docname))
        # A notebook has a parser of its own, and most of its bytes are images.
        failure = project.markup(page) and open_page(page, app.config.source_encoding)
        if not isinstance(failure, ReadFailure):
            continue
        if docname == app.config.root_doc:
            with stopping_plainly(app):
                text = f"{failure.problem}; {failure.help} [unreadable-page]"
                raise CheckError(f"{failure.location.path}: {text}")
        docnames.remove(docname)
        app.emit("env-purge-doc", env, docname)
        env.clear_doc(docname)
        env.found_docs.discard(docname)
        stored_documents(env)[docname] = Document(failures=[failure])


def forget_page(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    stored_documents(env).pop(docname, None)


def merge_pages(
    app: Sphinx, env: BuildEnvironment, docnames: Iterable[str], other: BuildEnvironment
) -> None:
    theirs = stored_documents(other)
    stored_documents(env).update(
        {docname: theirs[docname] for docname in docnames if docname in theirs}
    )
