"""Note what the hooks of `conf.py` and of other extensions do to the text of a page."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from ..sources.document import Document, RewrittenFile
from ..sources.source import Source
from .reading import stored_documents

FIRST, LAST = -10_000, 10_000  # priorities


def watch_hooks(app: Sphinx) -> None:
    before: list[list[str]] = []

    def remember(app: Sphinx, *arguments: Any) -> None:
        before.append(list(arguments[-1]))

    def note_page(app: Sphinx, docname: str, source: list[str]) -> None:
        if before.pop()[0].rstrip() != source[0].rstrip():
            current_page(app).rewritten.append(
                RewrittenFile(str(app.env.doc2path(docname)), source[0])
            )

    def note_include(app: Sphinx, path: Path, parent: str, content: list[str]) -> None:
        """In reST a hook gets only the included part, with its tabs and line ends tidied."""
        if (old := before.pop()[0]) == content[0]:
            return
        file, rewritten = os.path.normpath(app.srcdir / path), current_page(app).rewritten
        earlier = (one.text for one in reversed(rewritten) if one.path == file)
        text = next(earlier, None) or Source.for_display(file, app.config.source_encoding).text
        if old not in text:
            text = "\n".join(line.expandtabs().rstrip() for line in text.split("\n"))
            old = "\n".join(line.expandtabs().rstrip() for line in old.split("\n"))
        if old in text:
            rewritten.append(RewrittenFile(file, text.replace(old, content[0], 1)))

    notes: dict[str, Callable[..., None]] = {"source-read": note_page}
    # A first listener would make Sphinx drop blank lines from the text that directives insert.
    if app.events.listeners["include-read"]:
        notes["include-read"] = note_include
    for event, note in notes.items():
        app.connect(event, remember, priority=FIRST)
        app.connect(event, note, priority=LAST)


def current_page(app: Sphinx) -> Document:
    docname = app.env.temp_data.get("docname")  # a hook may run while no page is read
    return stored_documents(app.env).setdefault(docname, Document()) if docname else Document()
