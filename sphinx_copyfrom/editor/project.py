"""A project as its process keeps it open. It reads pages and looks up names, but runs nothing."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ..checks.fixes.making import read_source
from ..checks.targets import IMPORT_ERROR, unavailable
from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.location import Location
from ..core.settings.schema import Settings
from ..core.wording import count
from ..engine.configuration import open_projects
from ..engine.tasks import Task
from ..engine.warnings import unseen_changes, unsuppressed
from ..engine.workspace import Workspace
from ..library.answers import ImportFailure
from ..library.cache.files import is_module
from ..projects.discovery import Project, default_folder
from ..projects.settings_files import Layer
from ..sources.document import Document
from ..sources.source import Source
from .homes import MODULES, SETTINGS_FILES, Home
from .without_code import open_without_code


class OpenProject:
    def __init__(self, home: Home, runs_code: bool) -> None:
        self._home, self._runs_code = home, runs_code
        self._texts: dict[Path, str] = {}  # of the open files
        self._workspaces: dict[Workspace, Settings] = {}  # with the settings of a full check
        self._problem: CheckError | None = None  # why it cannot be opened
        self._warnings: list[str] = []

    def close(self) -> None:
        for workspace in self._workspaces:
            workspace.engine.close()
        self._workspaces, self._problem = {}, None

    def edit(self, texts: Mapping[Path, str | None]) -> None:
        """None stands for a file that was closed."""
        self._texts = {f: text for f, text in {**self._texts, **texts}.items() if text is not None}
        self._lay_over(texts)

    def changed_on_disk(self, files: Collection[Path]) -> None:
        has_code = any(is_module(file.name) or file.suffix in MODULES for file in files)
        # A conf.py that failed may have been waiting for the library.
        is_partial = any(own.engine.project.conf.problem for own in self._workspaces)
        has_settings = any(file.name in SETTINGS_FILES for file in files)
        if self._problem or has_settings or (has_code and is_partial):
            self.close()
        for workspace in self._workspaces:
            workspace.changed_on_disk(files)
            if has_code:
                workspace.refresh_library()
        self._lay_over(self._texts.keys() & files)

    def workspace(self, file: Path) -> Workspace:
        if not self._workspaces:
            self._open()
        return next((w for w in self._workspaces if file in w.pages), next(iter(self._workspaces)))

    def configured(self, file: Path) -> tuple[Project, Settings]:
        """As the command would check this file, examples and all."""
        workspace = self.workspace(file)
        return workspace.engine.project, self._workspaces[workspace]

    def source(self, file: Path) -> Source:
        workspace = self.workspace(file)
        with workspace.as_edited():
            return read_source(str(file), workspace.engine.context)

    def documents(self, file: Path) -> list[Document]:
        """Those that hold the file's text."""
        workspace = self.workspace(file)
        if is_library_file(file, workspace):
            return [module] if (module := workspace.module(file)) else []
        return [workspace.document(page) for page in workspace.pages_holding(file)]

    def findings(self, file: Path, alone: bool) -> list[Finding]:
        workspace = self.workspace(file)
        for package in workspace.engine.context.packages:  # so that the next name comes at once
            workspace.engine.library.pool.preload(package.partition(".")[0])
        return findings_in(file, workspace, alone)

    def warnings(self) -> list[str]:
        """About the project as a whole."""
        engines = (workspace.engine for workspace in self._workspaces)
        unseen = (
            w.text for e in engines for w in unsuppressed(e.project, unseen_changes(e.unseen))
        )
        return [*self._warnings, *unseen]

    def _open(self) -> None:
        if self._problem:
            raise self._problem
        flags = Layer({}, "the editor", self._home.folder)
        try:
            default = default_folder()
            docs = self._home.docs or default
            paths = [] if docs == default else [docs]
            found, self._warnings = (
                open_projects(paths, None, flags) if self._runs_code else open_without_code(docs)
            )
        except CheckError as error:
            self._problem = error
            raise
        self._workspaces = {Workspace(p, replace(own, run=False)): own for p, own in found}
        self._lay_over(self._texts)

    def _lay_over(self, files: Iterable[Path]) -> None:
        for file in files:
            for workspace in self._workspaces:
                lay_over(file, self._texts.get(file), workspace)


def lay_over(file: Path, text: str | None, workspace: Workspace) -> None:
    """Text that equals its file is left to the file, whose readings are cached."""
    workspace.edit(
        file, None if text == read_source(str(file), workspace.engine.context).text else text
    )


def is_library_file(file: Path, workspace: Workspace) -> bool:
    return file.suffix in MODULES and file not in workspace.pages


def tasks_in(file: Path, workspace: Workspace) -> list[Task]:
    if not is_library_file(file, workspace):
        return workspace.tasks(workspace.pages_holding(file))
    return workspace.module_tasks(module) if (module := workspace.module(file)) else []


def findings_in(file: Path, workspace: Workspace, alone: bool = False) -> list[Finding]:
    """A page's findings take in those of the files that it includes or shows."""
    if is_library_file(file, workspace):
        return _module_findings(file, workspace)
    pages = workspace.pages_holding(file)
    found = workspace.findings(pages, alone=alone)
    found += [
        Finding(
            rule="missing-include",
            severity="warning",
            **vars(failure.location),
            message=failure.problem,
            help=failure.help,
            subject=failure.kind,
        )
        for page in pages
        for failure in workspace.document(page).failed_includes
        if not workspace.engine.project.conf.suppresses("missing-include")
    ]
    return _one_for_each_failed_import([f for f in found if file in pages or f.path == str(file)])


def _module_findings(file: Path, workspace: Workspace) -> list[Finding]:
    if not (module := workspace.module(file)):
        return []
    library, package = workspace.engine.library, module.module.partition(".")[0]
    if isinstance(failure := library.docstring(package), ImportFailure):
        finding = unavailable(Location(str(file), 1), package, failure, library)
        cause = finding.origin
        return [replace(finding, line=cause.line) if cause and cause.path == str(file) else finding]
    results = workspace.run_each(workspace.module_tasks(module))
    found = workspace.reported([finding for _, result in results for finding in result.findings])
    return _one_for_each_failed_import([f for f in found if f.path == str(file)])


def _one_for_each_failed_import(findings: list[Finding]) -> list[Finding]:
    """A broken library would otherwise mark every line that names it."""
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        key = finding.cause if finding.rule == IMPORT_ERROR.name else finding
        alike.setdefault(key, []).append(finding)
    return [
        replace(
            first, message=f"{first.message} ({count(len(rest), 'more line')} cannot be checked)"
        )
        if rest
        else first
        for first, *rest in alike.values()
    ]
