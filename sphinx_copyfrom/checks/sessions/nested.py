"""A module's docstring may itself hold the directives that document the module's members."""

import re

from ...projects.discovery import Project
from ...sources.document import Document
from ...sources.source import Source
from ..base import Context

_DIRECTIVE = re.compile(r"^ *\.\. +(auto|py:|function::|class::)", re.MULTILINE)


def docstring_as_page(module: str, context: Context) -> Document:
    """Empty if it has no such directive. Its locations mean nothing."""
    text = getattr(context.library.docstring(module), "text", None) or ""
    if not _DIRECTIVE.search(text):
        return Document()
    from ...sources.parsing import parse_text, read_tree  # slow to import, and seldom needed

    page, text = context.root / f"{module}.rst", f".. currentmodule:: {module}\n\n{text}"
    tree = parse_text(Project(context.root, context.conf), page, text, "rst")
    source = Source(page, text.encode(errors="replace"), "utf-8")
    return read_tree(tree, source, context.conf.encoding, whole=True)
