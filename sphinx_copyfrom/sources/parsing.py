"""Read a page without a Sphinx build."""

import copy
import os
import re
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from docutils import frontend, nodes, parsers, utils
from docutils.parsers import rst
from docutils.parsers.rst import states

from ..core.errors import CheckError
from ..core.location import Location
from ..core.wording import first_line
from ..projects.discovery import NOTEBOOK, Project
from ..projects.scripts import is_notebook_script
from .claims import read_claims
from .code_blocks import read_code_blocks, scan_page, with_scanned
from .decoding import open_page
from .document import Document, ReadFailure
from .history import mark_history, read_old_blocks
from .includes import IncludeLog, include_log, note_rejected_includes
from .locating import Locator
from .markers import MENTION, visible
from .nodes import SNIPPET_LINES
from .notebooks.cells import comments_in_code
from .notebooks.ipynb import open_notebook
from .notebooks.loaded_files import load_files
from .notebooks.scripts import split_script
from .notebooks.text_formats import with_cells
from .outline import read_outline
from .prose import read_prose
from .references import read_references
from .source import Source
from .standins import sphinx_markup
from .states import LAZY_STATES

_BRINGS_IN_TEXT = re.compile(r"include\s?::|\{include\}|:file:|8<-|\{[*!]", re.IGNORECASE)
_DOCUTILS = threading.Lock()  # its directive table is global


def read_page(project: Project, page: Path, *, whole: bool = False) -> Document:
    """Without `whole`, only markers and comments are read, and most pages need no parse."""
    if page.suffix == NOTEBOOK:
        return _read_notebook(project, page, whole)
    is_script = page.suffix == ".py" and not project.markup(page)
    encoding = Source.module(str(page)).encoding if is_script else project.conf.encoding
    source = open_page(page, encoding)
    if isinstance(source, ReadFailure):
        return Document(failures=[source])
    if is_script:
        return _read_script(project, source, whole)
    document = _read(project, source, project.markup(page), whole)
    if whole:
        document.code_blocks = list(with_cells(document.code_blocks, source))
        load_files(document, project, page)
    return document


def _read_notebook(project: Project, page: Path, whole: bool) -> Document:
    notebook = open_notebook(page)
    if isinstance(notebook, ReadFailure):
        return Document(failures=[notebook])
    document = _read(project, notebook.source, "markdown", whole)
    blocks = list(notebook.with_cells(document.code_blocks))
    cells = (block for block in blocks if block.directive == "code-cell")
    document.suppressions += (c for b in cells for c in comments_in_code(b, notebook.source))
    return replace(document, cells=notebook.cells, code_blocks=blocks)


def _read_script(project: Project, source: Source, whole: bool) -> Document:
    script = split_script(source, is_notebook_script(source.path, project.conf))
    if isinstance(script, ReadFailure):
        return Document(failures=[script])
    document = _read(project, script.prose, script.markup, whole)
    blocks = sorted([*script.blocks, *document.code_blocks], key=lambda block: block.location.line)
    document.suppressions += (c for b in script.blocks for c in comments_in_code(b, source))
    return replace(document, code_blocks=blocks)


def _read(project: Project, source: Source, markup: str | None, whole: bool) -> Document:
    page = source.path
    if not (whole or _BRINGS_IN_TEXT.search(source.text) or MENTION.search(visible(source.text))):
        return Document(code_blocks=scan_page(source, markup))
    try:
        tree = parse_text(project, page, source.text, markup)
        document = read_tree(tree, source, project.conf.encoding, whole=whole)
        parsed = document.code_blocks
        document.code_blocks = (
            with_scanned(parsed, source, markup, project.conf.encoding, tree.get(SNIPPET_LINES, ()))
            if whole
            else scan_page(source, markup)
        )
        return document
    except CheckError:
        raise
    except Exception as error:  # one page must not cost the findings of the others
        message = f"the page cannot be parsed: {type(error).__name__}: {first_line(str(error))}"
        hint = "look for markup that is nested very deeply or includes itself"
        return Document(failures=[ReadFailure(Location(str(page), 1), "syntax", message, hint)])


def read_tree(tree: nodes.document, source: Source, encoding: str, *, whole: bool) -> Document:
    locator = Locator(tree, encoding, source)
    document = read_references(tree, locator)
    document.included = list(map(os.path.abspath, tree.settings.record_dependencies.list))
    document.failures += include_log(tree).refused
    note_rejected_includes(tree)
    document.failed_includes = include_log(tree).failed
    if whole:  # a line may hold a marker, a claim and code, so each reader gets every line
        locator.taken.clear()
        mark_history(tree)
        document.old_blocks += read_old_blocks(tree, locator)
        locator.taken.clear()
        topics = read_claims(tree, locator, document)
        locator.taken.clear()
        outline = read_outline(tree, topics, source.text)
        document.listings = outline.listings
        document.code_blocks += read_code_blocks(tree, locator, topics, outline.placements)
        document.path = str(source.path)
        read_prose(tree, locator, document)
    return document


def parse_text(project: Project, page: Path, text: str, markup: str | None) -> nodes.document:
    """As if the page held this text."""
    settings = copy.copy(_default_settings())
    settings.input_encoding = project.conf.encoding
    settings.myst_suppress_warnings = project.conf.strings("suppress_warnings")
    settings.record_dependencies = utils.DependencyList()
    settings.copyfrom_includes = IncludeLog()
    document = utils.new_document(str(page), settings)
    domain = project.conf.names.get("primary_domain", "py")

    class MarkdownParser(parsers.Parser):
        def parse(self, inputstring: str, document: nodes.document) -> None:
            from .markdown import parse_markdown
            from .mkdocs.parsing import parse_site_page

            if site := project.conf.site:
                parse_site_page(inputstring, document, site, project.root, page)
            else:
                parse_markdown(inputstring, document, project, page)

    with _DOCUTILS, sphinx_markup(project.root, page, domain, MarkdownParser):
        if markup == "markdown":
            MarkdownParser().parse(text, document)
        else:
            parser = rst.Parser(inliner=_inliner())
            parser.state_classes = LAZY_STATES
            parser.parse(text, document)
    return document


@cache
def _default_settings() -> Any:
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = 5  # markup errors are Sphinx's to report
    settings.warning_stream = False
    settings.syntax_highlight = "none"
    settings.line_length_limit = 100_000_000  # as in Sphinx; past it docutils parses nothing
    return settings


def _inliner() -> states.Inliner:
    """Parses only the text that mentions a marker, which saves much of a page's time."""
    inliner = states.Inliner()
    parse = inliner.parse

    def parse_if_needed(text: str, *rest: Any) -> Any:
        return parse(text, *rest) if MENTION.search(text) else ([nodes.Text(text)], [])

    inliner.parse = parse_if_needed  # type: ignore[method-assign,assignment]
    return inliner
