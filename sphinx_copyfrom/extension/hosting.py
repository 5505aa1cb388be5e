"""A Sphinx application whose check is supplied by the program that runs it."""

from pathlib import Path
from typing import IO, Any

from sphinx.application import Sphinx
from sphinx.errors import ConfigError

from ..projects.conf import SphinxOptions
from .build import Build


class HostedSphinx(Sphinx):
    """Builds HTML into `work/html`."""

    def __init__(
        self,
        root: Path,
        work: Path,
        build: Build,
        warnings: IO[str] | Any,
        options: SphinxOptions | None = None,
    ) -> None:
        self.copyfrom_build, options = build, options or SphinxOptions()
        super().__init__(
            root,
            root,
            work / "html",
            work / "doctrees",
            options.builder,
            confoverrides=dict(options.overrides),
            status=None,
            warning=warnings,
            tags=list(options.tags),
        )
        if "sphinx_copyfrom" not in self.extensions:
            raise ConfigError('add "sphinx_copyfrom" to the extensions in conf.py')
