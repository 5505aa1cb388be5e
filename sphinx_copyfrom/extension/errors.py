"""Stop a build for a mistake of the user's."""

import sys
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
        if app.pdb or not _is_sphinx_build():
            raise ConfigError(f"copyfrom: {error}") from None
        print(f"\ncopyfrom: error: {printable(str(error))}", file=sys.stderr)
        raise SystemExit(2) from None


def _is_sphinx_build() -> bool:
    """Whether this process is Sphinx's own command, as a script or through `python -m`."""
    command = sys.modules.get("sphinx.cmd.build")
    program = sys.modules["__main__"]
    if command and getattr(program, "main", None) is command.main:
        return True
    return getattr(getattr(program, "__spec__", None), "name", None) == "sphinx.cmd.build"
