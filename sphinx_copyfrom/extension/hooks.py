"""Note what the hooks of `conf.py` and of other extensions do to a page and its docstrings."""

from typing import Any

from sphinx.application import Sphinx

from ..sources.docstrings import read_docstring
from ..sources.document import Document, ShownDocstring
from .reading import stored_documents

_FIRST, _LAST = -10_000, 10_000  # priorities


def watch_hooks(app: Sphinx) -> None:
    before: list[list[str]] = []

    def remember(app: Sphinx, *arguments: Any) -> None:
        before.append(list(arguments[-1]))

    def page() -> Document:
        docname = app.env.temp_data.get("docname")  # a hook may run while no page is read
        return stored_documents(app.env).setdefault(docname, Document()) if docname else Document()

    def note_text(app: Sphinx, *arguments: Any) -> None:
        if before.pop() != arguments[-1]:
            page().is_rewritten = True

    def note_docstring(app: Sphinx, what: str, name: str, *rest: Any) -> None:
        old, text = "\n".join(before.pop()), "\n".join(rest[-1])
        code = [block.words for block in read_docstring(text)]
        is_changed = old != text and code != [block.words for block in read_docstring(old)]
        page().docstrings.append(ShownDocstring(name, text if code else "", is_changed))

    notes = {
        "source-read": note_text,
        "include-read": note_text,
        "autodoc-process-docstring": note_docstring,
    }
    for event in notes.keys() & app.events.events.keys():
        app.connect(event, remember, priority=_FIRST)
        app.connect(event, notes[event], priority=_LAST)
