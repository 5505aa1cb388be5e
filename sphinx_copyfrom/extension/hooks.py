"""Note what the hooks of `conf.py` and of other extensions do to a page and its docstrings."""

from typing import Any

from sphinx.application import Sphinx

from ..projects.conf import is_followed
from ..sources.docstrings import read_docstring
from ..sources.document import TEST_DIRECTIVES, Document, ShownDocstring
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
        # Any foreign hook of `include-read` counts as a change. Listening to that event
        # ourselves would make Sphinx drop blank lines from the text that directives insert.
        modules = (
            getattr(one.handler, "__module__", "") for one in app.events.listeners["include-read"]
        )
        if before.pop() != arguments[-1] or not all(is_followed(str(name)) for name in modules):
            page().is_rewritten = True

    def note_docstring(app: Sphinx, what: str, name: str, *rest: Any) -> None:
        old, text = "\n".join(before.pop()), "\n".join(rest[-1])
        code = _code_of(text)
        is_changed = old != text and _code_of(old) != code
        page().docstrings.append(ShownDocstring(name, text if code else "", is_changed))

    notes = {
        "source-read": note_text,
        "autodoc-process-docstring": note_docstring,
    }
    for event in notes.keys() & app.events.events.keys():
        app.connect(event, remember, priority=_FIRST)
        app.connect(event, notes[event], priority=_LAST)


def _code_of(docstring: str) -> str:
    """Layout and comments do not count, since extensions such as numpydoc change those."""
    blocks = read_docstring(docstring)
    return " ".join(b.words for b in blocks if b.is_python or b.directive in TEST_DIRECTIVES)
