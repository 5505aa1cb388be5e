"""A Sphinx application whose check is supplied by the program that runs it."""

from pathlib import Path
from typing import IO, Any

from sphinx.application import Sphinx
from sphinx.errors import ConfigError

from .build import Build


class HostedSphinx(Sphinx):
    """Builds HTML into `work/html`."""

    def __init__(self, root: Path, work: Path, build: Build, warnings: IO[str] | Any) -> None:
        self.copyfrom_build = build
        output, doctrees = work / "html", work / "doctrees"
        super().__init__(root, root, output, doctrees, "html", status=None, warning=warnings)
        if "sphinx_copyfrom" not in self.extensions:
            raise ConfigError('add "sphinx_copyfrom" to the extensions in conf.py')
