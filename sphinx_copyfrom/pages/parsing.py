"""Read a page without a Sphinx build."""

from __future__ import annotations

import copy
import json
import os
import re
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import states

from ..model import CheckError, Finding
from ..processes import collect_seldom
from ..wording import first_line
from .claims import read_claims
from .conf import Conf
from .content import PageContent, Wanted
from .decoding import decode_page
from .inline import read_inline_blocks
from .markers import MENTION, visible
from .places import Places
from .projects import Project
from .reader import read_doctree
from .standins import sphinx_markup
from .states import LAZY_STATES

_BRINGS_IN_TEXT = re.compile(r"include\s?::|\{include\}|:file:", re.IGNORECASE)
_DOCUTILS = threading.Lock()  # its directive table is global


def read_page(project: Project, page: Path, wanted: Wanted) -> PageContent:
    text = decode_page(page, project.conf.encoding)
    if isinstance(text, Finding):
        return PageContent(findings=[text])
    may_hold_more = (
        wanted.claims or (wanted.inline and ">>>" in text) or _BRINGS_IN_TEXT.search(text)
    )
    if not may_hold_more and not MENTION.search(visible(text)):
        return PageContent()
    try:
        document = parse_text(project, page, text, project.markup(page))
        content = read_doctree(document, project.conf.encoding)
        if wanted.claims:
            content.claims = read_claims(document, Places(document, project.conf.encoding))
        if wanted.inline:
            content.inline = read_inline_blocks(document, Places(document, project.conf.encoding))
        content.included = list(map(os.path.abspath, document.settings.record_dependencies.list))
        return content
    except CheckError:
        raise
    except Exception as error:  # one page must not cost the findings of the others
        message = f"the page cannot be parsed: {type(error).__name__}: {first_line(str(error))}"
        hint = "look for markup that is nested very deeply or includes itself"
        finding = Finding(
            rule="unreadable-page", path=str(page), line=1, message=message, help=hint
        )
        return PageContent(findings=[finding])


def parse_text(project: Project, page: Path, text: str, markup: str | None) -> nodes.document:
    """As if the page held this text."""
    settings = copy.copy(_default_settings())
    settings.input_encoding, settings.copyfrom_text = project.conf.encoding, text
    settings.record_dependencies = utils.DependencyList()
    document = utils.new_document(str(page), settings)
    domain = project.conf.names.get("primary_domain", "py")
    with _DOCUTILS, sphinx_markup(project.root, page, domain):
        if markup == "markdown":
            from .markdown import parse_markdown

            parse_markdown(text, document, project, page)
        else:
            parser = rst.Parser(inliner=_inliner())
            parser.state_classes = LAZY_STATES
            parser.parse(text, document)
    return document


def serve() -> None:
    """Parse the pages that standard input names, as a child of `loading`."""
    collect_seldom()
    order = json.load(sys.stdin)
    project = Project(Path(order["root"]), Conf(order["conf"]))
    for page in order["pages"]:
        print(
            json.dumps([page, read_page(project, Path(page), Wanted(**order["wanted"])).to_json()]),
            flush=True,
        )


@cache
def _default_settings() -> Any:
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = 5  # markup errors are Sphinx's to report
    settings.warning_stream = False
    settings.myst_suppress_warnings = []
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
