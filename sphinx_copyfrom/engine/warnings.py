"""Warnings about a whole project: what it holds, but no check or build would see."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path
from typing import Any

from ..checks.base import Check, Context
from ..core.location import display_path, relative_path
from ..core.settings.schema import Settings
from ..library.answers import Missing
from ..projects.conf import WITHOUT_SPHINX, Conf
from ..projects.discovery import Project
from ..projects.settings_files import settings_files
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
        what = "claim" if context.settings.claims else "name" if context.settings.usage else "dtype"
        yield f"no {what} was checked, since no reference names a package; set packages"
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


def shadowed_settings(project: Project) -> Iterator[str]:
    """For a check that was not told which settings file to read."""
    files = [] if project.conf.suppresses("shadowed-settings") else settings_files(project.root)
    names = list(map(display_path, files))
    for name in names[1:]:
        yield (
            f"the settings in {name} are ignored, since {names[0]} shadows them; "
            "only one file is read, so move them there or remove them"
        )


def failed_includes(project: Project, documents: Iterable[Document]) -> Iterator[str]:
    if not project.conf.suppresses("missing-include"):
        for failure in dict.fromkeys(f for page in documents for f in page.failed_includes):
            yield f"{failure.location}: {failure.problem}; {failure.help}"


def unmatched_globs(
    project: Project,
    checks: Iterable[Check[Any]],
    context: Context,
    documents: Mapping[Path, Document],
) -> Iterator[str]:
    """Not those of `exclude`, which may name a folder that only a build makes."""
    if not project.is_whole or project.conf.suppresses("unmatched-glob"):
        return
    for pattern in _unmatched_skips(project, context.settings, documents):
        yield f"skip names {pattern!r}, which matches no target or page; correct or remove it"
    for check in checks:
        yield from check.unmatched(documents.values(), context) if check.unmatched else ()


def _unmatched_skips(
    project: Project, settings: Settings, documents: Mapping[Path, Document]
) -> Iterator[str]:
    if not (settings.skip and settings.run):
        return
    references = [reference for page in documents.values() for reference in page.references]
    names = {name for r in references for name in (r.target, r.object_path)}
    files = {str(file) for path, page in documents.items() for file in (path, *page.included)}
    names |= {relative_path(file, project.root) for file in files}
    # A module that is skipped is never imported, so nobody knows which names it holds.
    packages = settings.packages or () if settings.run_docstrings else ()
    for pattern in settings.skip:
        path = pattern.partition(":")[0]  # a reference need not spell out its block's name
        if any(fnmatchcase(package, path.partition(".")[0]) for package in packages):
            continue
        if not any(fnmatchcase(name, pattern) or fnmatchcase(name, path) for name in names):
            yield pattern
