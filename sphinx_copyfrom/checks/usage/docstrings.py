"""Are the names and calls right in what `run-docstrings` does not run of a package's docstrings?"""

from collections.abc import Iterator
from pathlib import Path

from ...library.answers import DocstringInfo, Question
from ...library.walking import walk_docstrings
from ..base import Check, Context
from ..sessions.docstrings import docstring_sessions
from ..sessions.pieces import Holder
from .judging import is_ignored
from .pages import (
    RULES,
    PlacedUse,
    docstring_uses,
    is_left_out,
    lines_that_run,
    placed_questions,
)


def _uses(context: Context) -> Iterator[PlacedUse]:
    settings = context.settings
    for package in settings.packages or ():
        every = walk_docstrings(Question("members", package), context.library)
        found = [(path, own) for path, own in every if isinstance(own, DocstringInfo)]
        running = lines_that_run(docstring_sessions(found, context) if settings.run else ())
        for path, docstring in found:
            for placed in docstring_uses(Holder(path, docstring, context.library.origins), context):
                at, item = placed.start, placed.item
                if (at.path, at.line) in running or settings.excludes(Path(at.path)):
                    continue
                if not (is_left_out(at, context) or is_ignored(item, context)):
                    yield placed


CHECK = Check[PlacedUse](
    name="docstring-usage",
    rules=RULES,
    switches=("usage", "run_docstrings"),
    library_parts=_uses,
    questions=placed_questions,
    run=PlacedUse.judged,
    needs_packages=True,
)
