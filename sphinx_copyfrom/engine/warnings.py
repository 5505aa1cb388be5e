"""Warnings about a whole project: what it holds, but no check or build would see."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ..checks.base import Check, Context
from ..checks.sessions.shown import unimported
from ..checks.sessions.tools import ask_pytest
from ..checks.shown_modules import is_broken
from ..checks.targets import unavailable
from ..core.location import display_path, relative_path
from ..core.project_folder import skip_names
from ..core.settings.schema import Settings
from ..library.answers import ImportFailure, Missing
from ..projects.conf import EXTENSION, WITHOUT_SPHINX, Conf
from ..projects.discovery import NOT_A_PAGE, Project
from ..projects.publishing import site_lack
from ..projects.settings_files import settings_files
from ..sources.document import Document
from ..sources.markers import MENTION
from ..sources.source import Source

NOTHING_CHECKED = "nothing-checked"


class ProjectWarning(NamedTuple):
    name: str  # `copyfrom.<name>` in suppress_warnings hides it
    text: str


def unsuppressed(project: Project, warnings: Iterable[ProjectWarning]) -> list[ProjectWarning]:
    return [warning for warning in warnings if not project.conf.suppresses(warning.name)]


def nothing_proved(settings: Settings) -> ProjectWarning:
    hint = "'copyfrom init' writes settings that run the examples you have"
    if settings.run_inline:
        hint = "see run-blocks, run-docstrings and extra-pages"
    return ProjectWarning(
        NOTHING_CHECKED,
        "nothing was checked, since no page has a reference, a claim or an example that the "
        f"settings run; {hint}",
    )


def package_warnings(documents: Iterable[Document], context: Context) -> Iterator[ProjectWarning]:
    """Claims about other packages are passed over, so a wrong list must not go unnoticed."""
    if not context.packages and context.settings.given & {"claims", "dtypes", "usage"}:
        what = "claim" if context.settings.claims else "name" if context.settings.usage else "dtype"
        text = f"no {what} was checked, since no reference names a package; set packages"
        yield ProjectWarning("no-packages", text)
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
            text = f"packages names {name!r}, which {context.settings.python} lacks; {hint}"
            yield ProjectWarning("missing-package", text)


def unpublished(project: Project, documents: Collection[Document]) -> Iterator[ProjectWarning]:
    """About references that a build would not expand."""
    lack = site_lack(project.root, project.conf)
    if lack and any(page.references and not page.is_extra for page in documents):
        yield ProjectWarning("no-extension", lack)
    if not project.conf.is_sphinx:
        return
    is_unloaded = not project.conf.loads_us and "extensions" not in project.conf.lost
    if is_unloaded and any(page.references for page in documents):
        yield ProjectWarning(
            "no-extension",
            f"{display_path(project.root / 'conf.py')} does not load {EXTENSION!r}, so a build "
            "shows no example; add it to extensions, or 'copyfrom.no-extension' to "
            "suppress_warnings",
        )
    included = {file for page in documents for file in page.included}
    for file in project.unread_markdown:
        if str(file) not in included and _has_references(project.root, file):
            yield ProjectWarning(
                NOT_A_PAGE,
                f"{display_path(file)} has references, but is no page to Sphinx; "
                "add myst_parser to extensions, or see source_suffix and exclude_patterns",
            )


def unwatched(project: Project, folders: Callable[[], list[str]]) -> Iterator[ProjectWarning]:
    """Zensical converts a page again only if it, or a watched file, has changed."""
    site = project.conf.site
    if not (
        site and project.conf.loads_us and (site.builder == "Zensical" or find_spec("zensical"))
    ):
        return
    file = Path(os.path.normpath(project.root / site.file))
    watched = [os.path.normpath(project.root / path) for path in site.watched]
    if lacking := [f for f in folders() if not any(map(Path(f).is_relative_to, watched))]:
        names = ", ".join(f'"{relative_path(folder, file.parent)}"' for folder in lacking)
        yield ProjectWarning(
            "unwatched-library",
            "after a change in the library, Zensical would show the old examples from its cache; "
            f"add {names} to watch in {display_path(file)}",
        )


def _has_references(root: Path, file: Path) -> bool:
    if not MENTION.search(Source.for_display(str(file)).text):
        return False
    from ..sources.parsing import read_page

    as_markdown = Conf({**WITHOUT_SPHINX.names, "source_suffix": {file.suffix: "markdown"}})
    return bool(read_page(Project(root, as_markdown), file).references)


def settings_warnings(settings: Settings) -> Iterator[ProjectWarning]:
    if settings.run and settings.run_docstrings and not settings.packages:
        text = "no docstring was run, since run-docstrings needs the packages setting"
        yield ProjectWarning("no-packages", text)
    for pattern in settings.extra_pages:
        if not glob(pattern, recursive=True):
            text = f"extra-pages names {display_path(pattern)}, which matches no file"
            yield ProjectWarning("unmatched-glob", text)


def pytest_warnings(context: Context) -> Iterator[ProjectWarning]:
    answer = ask_pytest(context)
    if isinstance(answer, ImportFailure) and answer.subject not in context.packages:
        cause = answer.error["message"] if answer.error else "it crashed or hung"
        yield ProjectWarning(
            "no-pytest",
            f"examples ran without the fixtures and flags of pytest, which did not start: {cause}; "
            "install it and its plugins beside the library, or remove the pytest setting",
        )


def shadowed_settings(project: Project) -> list[ProjectWarning]:
    """For a check that was not told which settings file to read."""
    names = list(map(display_path, settings_files(project.root)))
    texts = (
        f"the settings in {name} are ignored, since {names[0]} shadows them; "
        "only one file is read, so move them there or remove them"
        for name in names[1:]
    )
    return unsuppressed(project, (ProjectWarning("shadowed-settings", text) for text in texts))


def partial_conf(project: Project) -> list[ProjectWarning]:
    conf = project.conf
    if not conf.problem:
        return []
    missed = f"its values of {', '.join(conf.lost)}" if conf.lost else "what it changes in pages"
    text = (
        f"{conf.problem}; only the rest of conf.py was used, so {missed} may be "
        "missed; install what it needs, or add 'copyfrom.partial-conf' to suppress_warnings"
    )
    return unsuppressed(project, [ProjectWarning("partial-conf", text)])


def unseen_changes(problems: Sequence[str]) -> Iterator[ProjectWarning]:
    if problems:
        more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
        yield ProjectWarning(
            "unseen-changes",
            f"what conf.py and its extensions change in pages may be missed: {problems[0]}{more}; "
            "mend that, or add 'copyfrom.unseen-changes' to suppress_warnings",
        )


def not_imported(pages: Mapping[Path, Document], context: Context) -> Iterator[ProjectWarning]:
    """About the objects whose docstrings a page would show, if they could be imported."""
    settings, found = context.settings, []
    will_run = settings.run and settings.run_inline and settings.run_autodoc
    for path, page in pages.items() if will_run or settings.claims or settings.usage else ():
        for block, name, answer in unimported(page, context):
            is_missing = isinstance(answer, Missing)
            is_unknown = is_missing and block.directive != "automodule"
            if settings.usage and (is_unknown or is_broken(answer)):
                continue  # it is a finding
            if will_run or (not is_missing and name.partition(".")[0] in context.packages):
                why = unavailable(block.location, name, answer, context.library).message
                found.append(f"{block.location}: {why}")
        for block in (b for b in page.code_blocks if b.directive == "autoobject"):
            top = block.subject.names[0].partition(".")[0]
            if top not in context.packages and not context.library.places(top):
                found.append(f"{block.location}: {settings.python} has no package {top!r}")
        for run in (run for run in page.autodoc_runs if will_run and not run.is_imported):
            found.append(f"{display_path(path)}: {run.directive} cannot import {run.argument}")
    if found:
        more = f" (and {len(found) - 1} more)" if found[1:] else ""
        yield ProjectWarning(
            "not-imported",
            f"the docstrings that a page shows were not all checked: {found[0]}{more}; correct "
            "the name or make it import, or add 'copyfrom.not-imported' to suppress_warnings",
        )


def failed_includes(documents: Iterable[Document]) -> Iterator[ProjectWarning]:
    for failure in dict.fromkeys(f for page in documents for f in page.failed_includes):
        text = f"{failure.location}: {failure.problem}; {failure.help}"
        yield ProjectWarning("missing-include", text)


def unmatched_globs(
    project: Project,
    checks: Iterable[Check[Any]],
    context: Context,
    documents: Mapping[Path, Document],
) -> Iterator[ProjectWarning]:
    """The globs of `exclude` are passed over, since one may name a folder that a build makes."""
    if not project.is_whole:
        return
    for pattern in _unmatched_skips(project, context.settings, documents):
        text = f"skip names {pattern!r}, which matches no target or page; correct or remove it"
        yield ProjectWarning("unmatched-glob", text)
    for check in checks:
        for text in check.unmatched(documents.values(), context) if check.unmatched else ():
            yield ProjectWarning("unmatched-glob", text)


def _unmatched_skips(
    project: Project, settings: Settings, documents: Mapping[Path, Document]
) -> Iterator[str]:
    if not (settings.skip and settings.run):
        return
    references = [reference for page in documents.values() for reference in page.references]
    names = {name for r in references for name in (r.target, r.object_path)}
    files = {str(file) for path, page in documents.items() for file in (path, *page.included)}
    names |= skip_names(files, project.root)
    # A module that is skipped is never imported, so nobody knows which names it holds.
    packages = settings.packages or () if settings.run_docstrings else ()
    for pattern in (key for key in settings.skip if "#" not in key):
        path = pattern.partition(":")[0]  # a reference need not spell out its block's name
        if any(fnmatchcase(package, path.partition(".")[0]) for package in packages):
            continue
        if not any(fnmatchcase(name, pattern) or fnmatchcase(name, path) for name in names):
            yield pattern
