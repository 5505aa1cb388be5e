"""Stop a build for a mistake of the user's."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from sphinx.application import Sphinx
from sphinx.errors import ConfigError

from ..core.errors import CheckError
from ..core.wording import printable


@contextmanager
def stopping_plainly(app: Sphinx) -> Iterator[None]:
    """`sphinx-build` answers any exception with a crash report, so leave it with only our message.

    A program that runs Sphinx itself gets a `ConfigError`, and so does `sphinx-build --pdb`.
    """
    try:
        yield
    except CheckError as error:
        callers = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
        if app.pdb or not any(code.co_name == "build_main" for code in callers):
            raise ConfigError(f"copyfrom: {error}") from None
        print(f"\ncopyfrom: error: {printable(str(error))}", file=sys.stderr)
        raise SystemExit(2) from None
