"""Give the text that `include` brings in its true line numbers, as the command does."""

from docutils.parsers.rst import directives
from docutils.parsers.rst.directives import misc
from sphinx.application import Sphinx

from ..sources.includes import IncludeWithTrueLines


def count_true_lines(app: Sphinx) -> None:
    """Extend the directive that is registered, which another extension may have replaced."""
    current = vars(directives)["_directives"].get("include")
    is_derived = isinstance(current, type) and misc.Include in current.__mro__[1:]
    if is_derived and not issubclass(current, IncludeWithTrueLines):
        extended = type(current.__name__, (current, IncludeWithTrueLines), {})
        app.add_directive("include", extended, override=True)
