"""Open a project whose code must not run."""

import sys
from dataclasses import replace
from pathlib import Path

from ..checks.suppressions import UNUSED_SUPPRESSION
from ..checks.targets import MISSING_TARGET
from ..core.settings.schema import Settings
from ..engine.configuration import load_settings
from ..projects.conf import WITHOUT_SPHINX
from ..projects.discovery import Project, all_pages, open_project, sphinx_root


def open_without_code(docs: Path) -> tuple[list[tuple[Project, Settings]], list[str]]:
    """Neither conf.py nor the project's interpreter runs, and no package may be imported."""
    _allow_only_known_parsers()
    project = Project(docs, WITHOUT_SPHINX) if sphinx_root(docs) else open_project(docs)
    project = replace(project, pages=tuple(all_pages(project)), parts=(docs,))
    given = load_settings(docs)
    off = dict.fromkeys((MISSING_TARGET.name, UNUSED_SUPPRESSION.name), "off")
    settings = Settings(
        python=sys.executable,
        packages=(),
        run=False,
        claims=False,
        usage=False,
        cache_dir=None,
        exclude=given.exclude,
        extra_pages=given.extra_pages,
        baseline=given.baseline,
        severity={**given.severity, **off},
    )
    warning = "no code of the project may run, so only markers and comments are checked"
    return [(project, settings)], [warning]


def _allow_only_known_parsers() -> None:
    """The `:parser:` option of an include names a module, which docutils would import."""
    from docutils import parsers

    load = parsers.get_parser_class

    def known(name: str) -> type[parsers.Parser]:
        if name.lower() not in ("rst", "restructuredtext", "myst", "myst_parser.sphinx_"):
            raise ImportError(f"the parser {name} is not loaded, since no code may run")
        return load(name)

    vars(parsers)["get_parser_class"] = known
