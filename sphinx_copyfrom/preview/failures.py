"""Explain why a Sphinx build failed."""

import os
import traceback
from collections.abc import Iterator
from pathlib import Path

import sphinx
from sphinx.errors import SphinxError

from ..core.errors import CheckError

_INTERNAL_PATHS = (str(Path(__file__).parents[1]) + os.sep, os.path.dirname(sphinx.__file__), "<")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def explain(error: BaseException) -> str:
    """Format the root cause, leaving out Sphinx's frames and ours where possible."""
    causes = list(_causes(error))
    cause = next((c for c in causes if isinstance(c, CheckError | SyntaxError)), causes[-1])
    if isinstance(cause, CheckError) or (cause is error and isinstance(error, SphinxError)):
        return str(cause)
    frames = traceback.extract_tb(cause.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_INTERNAL_PATHS)]
    shown = own if own or isinstance(cause, SyntaxError) else frames[-3:]
    lines = [*traceback.format_list(shown[-20:]), *traceback.format_exception_only(cause)]
    if isinstance(error, SphinxError) and not _quotes_its_cause(error):
        lines.insert(0, str(error).strip().partition("\n")[0] + "\n\n")
    return "".join(lines).rstrip()


def _quotes_its_cause(error: BaseException) -> bool:
    """Sphinx puts the frames of an error in `conf.py` into its own message."""
    frames = traceback.extract_tb(error.__cause__.__traceback__ if error.__cause__ else None)
    return any(f'"{frame.filename}", line {frame.lineno}' in str(error) for frame in frames)


def files_in(error: BaseException) -> set[str]:
    """The files in the error's tracebacks. Editing one of them may fix the build."""
    files = set()
    for cause in _causes(error):
        files |= {frame.filename for frame in traceback.extract_tb(cause.__traceback__)}
        if isinstance(cause, SyntaxError) and cause.filename:
            files.add(cause.filename)
    return {os.path.abspath(file) for file in files if not file.startswith(_INTERNAL_PATHS)}
