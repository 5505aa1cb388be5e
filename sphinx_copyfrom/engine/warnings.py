"""Warnings about a whole project: what it holds, but no check or build would see."""

import re
from collections.abc import Collection, Iterable, Iterator
from glob import glob
from pathlib import Path

from ..checks.base import Context
from ..core.location import display_path
from ..core.settings.schema import Settings
from ..library.answers import Missing
from ..projects.conf import WITHOUT_SPHINX, Conf
from ..projects.discovery import Project
from ..sources.document import Document
from ..sources.markers import MENTION
from ..sources.source import Source

NOTHING_CHECKED = "nothing-checked"  # its name in suppress_warnings
_EXTENSION = "sphinx_copyfrom"
_WARNING = "no-extension"


def nothing_proved(settings: Settings) -> str:
    hint = "'copyfrom init' writes settings that run the examples you have"
    if settings.run_inline:
        hint = "see run-blocks, run-docstrings and extra-pages"
    return (
        "nothing was checked, since no page has a reference, a claim or an example that the "
        f"settings run; {hint}"
    )


def package_warnings(documents: Iterable[Document], context: Context) -> Iterator[str]:
    """Claims about other packages are passed over, so a wrong list must not go unnoticed."""
    if not context.packages:
        yield "no claim was checked, since no reference names a package; set packages"
    unused = set(context.settings.packages or ())
    for document in documents:
        paths = [reference.object_path for reference in document.references]
        paths += [name for signature in document.signatures for name in signature.subject.names]
        unused -= {path.partition(".")[0] for path in paths}
    for name in sorted(unused):
        if isinstance(answer := context.library.docstring(name), Missing):
            hint = (
                f"did you mean {answer.similar!r}?" if answer.similar else "correct or install it"
            )
            yield f"packages names {name!r}, which {context.settings.python} lacks; {hint}"


def unpublished(project: Project, documents: Collection[Document]) -> Iterator[str]:
    if project.conf is WITHOUT_SPHINX:
        return
    if any(page.references for page in documents) and _lacks_extension(project):
        yield (
            f"{display_path(project.root / 'conf.py')} does not load {_EXTENSION!r}, so a build "
            f"shows no example; add it to extensions, or 'copyfrom.{_WARNING}' to suppress_warnings"
        )
    included = {file for page in documents for file in page.included}
    for file in project.unread_markdown:
        if str(file) not in included and _has_references(project.root, file):
            yield (
                f"{display_path(file)} has references, but is no page to Sphinx; "
                "add myst_parser to extensions, or see source_suffix and exclude_patterns"
            )


def _has_references(root: Path, file: Path) -> bool:
    if not MENTION.search(Source.for_display(str(file)).text):
        return False
    from ..sources.parsing import read_page

    as_markdown = Conf({**WITHOUT_SPHINX.names, "source_suffix": {file.suffix: "markdown"}})
    return bool(read_page(Project(root, as_markdown), file).references)


def _lacks_extension(project: Project) -> bool:
    if _EXTENSION in project.conf.strings("extensions") or project.conf.suppresses(_WARNING):
        return False
    source = (project.root / "conf.py").read_bytes()  # only a build calls its `setup`
    return not re.search(rb"setup_extension\(\s*.sphinx_copyfrom", source)


def settings_warnings(settings: Settings) -> Iterator[str]:
    if settings.run and settings.run_docstrings and not settings.packages:
        yield "no docstring was run, since run-docstrings needs the packages setting"
    for pattern in settings.extra_pages:
        if not glob(pattern, recursive=True):
            yield f"extra-pages names {display_path(pattern)}, which matches no file"
