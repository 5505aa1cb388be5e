"""Note what the hooks of `conf.py` and of other extensions do to a page and its docstrings."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from ..sources.docstrings import read_docstring
from ..sources.document import TEST_DIRECTIVES, Document, RewrittenFile, ShownDocstring
from ..sources.source import Source
from .reading import stored_documents

_FIRST, _LAST = -10_000, 10_000  # priorities


def watch_hooks(app: Sphinx) -> None:
    before: list[list[str]] = []

    def remember(app: Sphinx, *arguments: Any) -> None:
        before.append(list(arguments[-1]))

    def page() -> Document:
        docname = app.env.temp_data.get("docname")  # a hook may run while no page is read
        return stored_documents(app.env).setdefault(docname, Document()) if docname else Document()

    def note_page(app: Sphinx, docname: str, source: list[str]) -> None:
        if before.pop()[0].rstrip() != source[0].rstrip():
            page().rewritten.append(RewrittenFile(str(app.env.doc2path(docname)), source[0]))

    def note_include(app: Sphinx, path: Path, parent: str, content: list[str]) -> None:
        """In reST a hook gets only the included part, with its tabs and line ends tidied."""
        if (old := before.pop()[0]) == content[0]:
            return
        file, rewritten = os.path.normpath(app.srcdir / path), page().rewritten
        earlier = (one.text for one in reversed(rewritten) if one.path == file)
        text = next(earlier, None) or Source.for_display(file, app.config.source_encoding).text
        if old not in text:
            text = "\n".join(line.expandtabs().rstrip() for line in text.split("\n"))
            old = "\n".join(line.expandtabs().rstrip() for line in old.split("\n"))
        if old in text:
            rewritten.append(RewrittenFile(file, text.replace(old, content[0], 1)))

    def note_docstring(app: Sphinx, what: str, name: str, *rest: Any) -> None:
        old, text = "\n".join(before.pop()), "\n".join(rest[-1])
        code = _code_of(text)
        is_changed = old != text and _code_of(old) != code
        page().docstrings.append(ShownDocstring(name, text if code else "", is_changed))

    notes: dict[str, Callable[..., None]] = {
        "source-read": note_page,
        "autodoc-process-docstring": note_docstring,
    }
    # A first listener would make Sphinx drop blank lines from the text that directives insert.
    if app.events.listeners["include-read"]:
        notes["include-read"] = note_include
    for event in notes.keys() & app.events.events.keys():
        app.connect(event, remember, priority=_FIRST)
        app.connect(event, notes[event], priority=_LAST)


def _code_of(docstring: str) -> str:
    """Layout and comments do not count, since extensions such as numpydoc change those."""
    blocks = read_docstring(docstring)
    return " ".join(b.words for b in blocks if b.is_python or b.directive in TEST_DIRECTIVES)
