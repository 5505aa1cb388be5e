"""References that a Sphinx build of the project would not show."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..model import display_path
from ..pages.conf import WITHOUT_SPHINX, Conf
from ..pages.content import PageContent, Wanted
from ..pages.decoding import decode_page
from ..pages.markers import MENTION
from ..pages.projects import Project
from ..settings import is_suppressed

_EXTENSION = "sphinx_copyfrom"
_WARNING = "no-extension"


def unpublished(project: Project, contents: Iterable[PageContent]) -> Iterator[str]:
    if project.conf is WITHOUT_SPHINX:
        return
    pages = list(contents)
    if any(page.references for page in pages) and _lacks_extension(project):
        yield (
            f"{display_path(project.root / 'conf.py')} does not load {_EXTENSION!r}, so a build "
            f"shows no example; add it to extensions, or 'copyfrom.{_WARNING}' to suppress_warnings"
        )
    included = {file for page in pages for file in page.included}
    for file in project.unread_markdown:
        if str(file) not in included and _has_references(project.root, file):
            yield (
                f"{display_path(file)} has references, but is no page to Sphinx; "
                "add myst_parser to extensions, or see source_suffix and exclude_patterns"
            )


def _has_references(root: Path, file: Path) -> bool:
    text = decode_page(file, WITHOUT_SPHINX.encoding)
    if not isinstance(text, str) or not MENTION.search(text):
        return False
    from ..pages.parsing import read_page  # slow to import, and seldom needed

    as_markdown = Conf({**WITHOUT_SPHINX.names, "source_suffix": {file.suffix: "markdown"}})
    return bool(read_page(Project(root, as_markdown), file, Wanted()).references)


def _lacks_extension(project: Project) -> bool:
    conf = project.conf
    source = (project.root / "conf.py").read_bytes()  # only a build calls its `setup`
    return not (
        _EXTENSION in conf.strings("extensions")
        or is_suppressed(_WARNING, conf.strings("suppress_warnings"))
        or re.search(rb"setup_extension\(\s*.sphinx_copyfrom", source)
    )
