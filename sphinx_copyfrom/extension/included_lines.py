"""Give the text that `include` brings in its true line numbers, as the command does."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from docutils.parsers.rst import directives
from docutils.parsers.rst.directives import misc
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from ..sources.included_lines import IncludeWithTrueLines, inclusions_of
from ..sources.source import Source
from .documents import project_of
from .reading import FindReferences


def count_true_lines(app: Sphinx) -> None:
    """Extend the directive that is registered, which another extension may have replaced."""
    current = vars(directives)["_directives"].get("include")
    is_derived = isinstance(current, type) and misc.Include in current.__mro__[1:]
    if is_derived and not issubclass(current, IncludeWithTrueLines):
        extended = type(current.__name__, (current, IncludeWithTrueLines), {})
        app.add_directive("include", extended, override=True)

    class NoteMarkdownIncludes(SphinxTransform):
        """MyST runs no directive of ours for `include`, and its older versions miscount lines."""

        default_priority = FindReferences.default_priority - 1

        def apply(self, **kwargs: Any) -> None:
            page = Path(self.document["source"])
            if not self.document.settings.record_dependencies.list:
                return
            text = Source.for_display(str(page), self.config.source_encoding).text
            if "{include}" in text and "start-after" in text:
                from ..sources.parsing import parse_text  # slow to import, and seldom needed

                project = project_of(app)
                with suppress(Exception):  # the lines then stay as MyST gives them
                    tree = parse_text(project, page, text, project.markup(page))
                    inclusions_of(self.document)[:] = inclusions_of(tree)

    app.add_transform(NoteMarkdownIncludes)
