"""Keep a build from parsing an included file that is past the limits."""

import os
from pathlib import Path
from typing import Any

from docutils.parsers.rst import directives
from sphinx.application import Sphinx

from ..sources.document import Document
from ..sources.includes import is_parsed, past_limits
from ..sources.standins import included_path
from .documents import project_of
from .reading import stored_documents


def _guard_directive(app: Sphinx) -> None:
    """It wraps whichever `include` is in place, since another extension may have its own."""
    base: Any = directives.directive("include", None, None)[0]  # type: ignore[arg-type]

    class Include(base):  # type: ignore[misc]
        def run(self) -> Any:
            page = Path(app.env.doc2path(app.env.docname))
            path = included_path(self.arguments[0], Path(app.srcdir), page)
            if is_parsed(self.options) and _refuses(app, path):
                app.env.note_dependency(path)
                return []
            return super().run()

    app.add_directive("include", Include, override=True)


class _MarkdownGuard:
    """MyST runs no directive for an include, but it sends the event `include-read`.

    While anyone listens for that, Sphinx drops a blank line from the text that other directives
    insert into a reST page. So this listens only during Markdown pages.
    """

    def __init__(self, app: Sphinx) -> None:
        self._project = project_of(app)
        self._listener: int | None = None

    def begin_page(self, app: Sphinx, docname: str, text: list[str]) -> None:
        if self._listener is not None:
            app.disconnect(self._listener)
        is_markdown = self._project.markup(Path(app.env.doc2path(docname))) == "markdown"
        self._listener = app.connect("include-read", _empty_if_refused) if is_markdown else None


def guard_includes(app: Sphinx) -> None:
    _guard_directive(app)
    app.connect("source-read", _MarkdownGuard(app).begin_page)


def _empty_if_refused(app: Sphinx, path: Path, parent: str, content: list[str]) -> None:
    if _refuses(app, os.path.normpath(app.srcdir / path)):
        content[0] = ""


def _refuses(app: Sphinx, path: str) -> bool:
    if failure := past_limits(path):
        stored_documents(app.env).setdefault(app.env.docname, Document()).failures.append(failure)
    return failure is not None
